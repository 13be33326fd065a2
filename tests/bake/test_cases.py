"""Small inputs on which atlas tools commonly go wrong, each from the art to the outputs.

Others of the kind stand with the tests of their subjects.
"""

import json
import os
from contextlib import nullcontext
from graphlib import TopologicalSorter

import numpy as np
import pytest
from PIL import Image
from support.aseprite_files import animation, cel, frame, layer, sprite, tag, tags
from support.game import ATLAS, flat, let_timestamps_age, noise
from support.image_files import chunk, png, raster

from packrat_tasks.sources.read.scaling import resized


def described(game, name):
    return json.loads(game.outputs()[name])


def test_equal_sizes_lie_alike_in_whichever_order_the_disk_lists_them(game, monkeypatch):
    """Many disks list by a hash of the name, so another order of creation would show nothing."""
    for n in range(8):
        game.draw(f"s{n}x", noise(n))
    game.doit()
    scandir, listings = os.scandir, []

    def backwards(folder):
        if os.path.basename(folder) != "art":
            return scandir(folder)
        listings.append(list(scandir(folder)))
        return nullcontext(reversed(listings[-1]))

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", backwards)
        assert game.doit("-a")["a"]["written"] == []
    assert listings


@pytest.mark.parametrize(("numbered", "animations"), [("animate", ["image_"]), ("off", [])])
def test_numbered_names_stay_whole_and_need_not_animate(game, numbered, animations):
    names = ["image__000", "image__001", "tile_16"]
    for n, name in enumerate(names):
        game.draw(name, noise(n))
    assert game.bake(numbered=numbered, formats=["json-array", "pixi"]).names == names
    assert list(described(game, "a.pixi.json")["animations"]) == animations


def test_a_nine_slice_takes_a_new_page_sooner_than_turn_into_the_only_gap(game):
    game.draw("block", noise(1, 48, 48))
    game.draw("panel", noise(2, 48, 16))
    config = ATLAS + "rotate = true\npadding = 0\nmax_size = [64, 48]\n"
    rule = '[[atlas.a.sprite]]\nmatch = "panel"\nnine_slice = [4, 4, 4, 4]\n'
    for text, turned, pages in ((config, True, 1), (config + rule, False, 2)):
        game.configure(text)
        game.doit()
        baked = game.read()
        assert (baked.records["panel"]["rotated"], len(baked.pages)) == (turned, pages)


def test_at_odd_scales_each_sprite_is_as_if_resized_alone(game):
    gradient = flat(255, 33, 17)
    gradient[..., 0], gradient[..., 1] = np.meshgrid(np.arange(33) * 7, np.arange(17) * 15)
    dot = noise(1, 1, 1)
    game.draw("gradient", gradient)
    game.draw("dot", dot)
    game.set(scales=[0.48, 0.49, 0.5])
    game.doit()
    for scale, shape in ((0.48, (8, 16)), (0.49, (8, 16)), (0.5, (9, 17))):
        baked = game.read(f"a@{scale}x")
        alone = resized(Image.fromarray(gradient), scale, "smooth")
        assert baked["gradient"].shape[:2] == shape
        assert np.array_equal(baked["gradient"], alone)
        assert np.array_equal(baked["dot"], dot)
        assert {type(n) for r in baked.records.values() for n in r["frame"].values()} == {int}


def test_links_between_pages_reach_all_and_form_no_cycle(game):
    for n in range(3):
        game.draw(f"s{n}x", noise(n))
    game.set(formats="pixi", max_size=16)
    game.doit()
    files = [f"a_{n}.pixi.json" for n in (1, 2, 3)]
    links = {file: described(game, file)["meta"].get("related_multi_packs", []) for file in files}
    assert links[files[0]] == files[1:]
    TopologicalSorter(links).prepare()  # raises on a cycle


def test_grey_keeps_its_level_at_either_depth(game):
    game.write("art/eight.png", png((1, 1), 8, 0, chunk(b"IDAT", raster([128]))))
    game.write("art/sixteen.png", png((1, 1), 16, 0, chunk(b"IDAT", raster([0x80, 0]))))
    baked = game.bake()
    assert baked["eight"].tolist() == baked["sixteen"].tolist() == [[[128, 128, 128, 255]]]


def test_a_palette_with_a_gamma_gives_the_pixels_of_its_rgba_twin(game):
    pixels = np.array([[(200, 100, 50, 128), (0, 0, 0, 0), (10, 128, 250, 255)]], np.uint8)
    linear = chunk(b"gAMA", (100_000).to_bytes(4))
    tables = chunk(b"PLTE", pixels[..., :3].tobytes()), chunk(b"tRNS", pixels[..., 3].tobytes())
    game.write("art/pal.png", png((3, 1), 8, 3, linear, *tables, chunk(b"IDAT", raster([0, 1, 2]))))
    game.draw("twin", pixels)
    baked = game.bake()
    assert baked["pal"].tolist() == baked["twin"].tolist() == pixels.tolist()


def test_an_empty_frame_before_a_tag_moves_neither_it_nor_the_time(game):
    images, durations = [noise(0), flat(0, 16, 16), noise(2), noise(3)], [10, 20, 30, 40]
    game.write("art/hero.aseprite", animation(images, tags(tag("end", 2, 3)), durations=durations))
    baked = game.bake(formats=["json-array", "aseprite"])
    sheet = described(game, "a/hero.aseprite.json")
    (end,) = sheet["meta"]["frameTags"]
    shown = [record["frame"] for record in sheet["frames"][end["from"] : end["to"] + 1]]
    assert shown == [baked.records[f"hero_000{n}"]["frame"] for n in (2, 3)]
    assert np.array_equal([baked[name] for name in baked.names], images)
    assert [record["duration"] for record in sheet["frames"]] == durations


def test_layers_are_composited_with_no_program_on_the_path(game):
    layers = layer(), layer(opacity=128), layer(mode="multiply"), layer(visible=False)
    colours = (0, 0, 255, 255), (255, 0, 0, 255), (128, 255, 255, 255), (0, 255, 0, 255)
    cels = (cel(n, [[colour]]) for n, colour in enumerate(colours))
    game.write("art/s.aseprite", sprite(frame(*layers, *cels)))
    game.doit(PATH="")
    assert game.read()["s"].tolist() == [[[64, 0, 127, 255]]]


@pytest.mark.trial
def test_a_thousand_touched_sprites_are_hashed_once_and_never_packed(game):
    paths = [game.draw(f"s{n}x", noise(n, 4, 4)) for n in range(1000)]
    game.doit()
    for path in paths:
        path.touch()
    let_timestamps_age()
    runs = [game.doit()["a"] for _ in range(2)]
    work = [(run["hashed"], run["decoded"], run["packed"]) for run in runs]
    assert work == [(1000, 0, False), (0, 0, False)]


@pytest.mark.trial
def test_an_editors_swap_files_and_rename_are_one_bake(game, watch):
    saved = game.draw("../saved", noise(2)).read_bytes()
    target = game.draw("a", noise(1))
    watcher = watch(game)
    watcher.until_at_rest()
    before = watcher.lines
    for n in range(10):
        game.write("art/.a.png.swp", str(n))
    temporary = game.write("art/a.png.tmp", saved)
    watcher.until_at_rest()
    assert watcher.lines == before
    temporary.replace(target)
    watcher.until_baked("a", noise(2))
    watcher.until_at_rest()
    assert [line["reasons"] for line in watcher.bakes[1:]] == [["changed art/a.png"]]
