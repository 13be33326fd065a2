"""`hashed_names` and `budget`."""

import json
import re

import pytest
from support.game import ATLAS, flat, margin, noise
from xxhash import xxh3_128_hexdigest

THREE_PAGES = {"max_size": 64, "hashed_names": True}


def names(game):
    return json.loads(game.outputs()["a.manifest.json"])["names"]


@pytest.fixture
def icons(game):
    for n in range(3):
        game.draw(f"s{n}x", noise(n, 60, 60 - n))
    return game


def test_names_carry_their_content_and_descriptors_point_at_them(icons):
    formats = '["pixi", "phaser", "godot", "typescript", { format = "c", tables = true }]'
    icons.configure(f"{ATLAS}max_size = 64\nhashed_names = true\nformats = {formats}")
    icons.doit()
    files, table = icons.outputs(), names(icons)
    assert set(files) == {*table.values(), "a.manifest.json"}
    for source_code in ("a.ts", "a.h", "a_1.h", "a_2.h", "a_3.h"):
        assert table.pop(source_code) == source_code
    for plain, hashed in table.items():
        assert hashed.replace(f".{xxh3_128_hexdigest(files[hashed])[:12]}", "") == plain != hashed
        referred = re.findall(rb'"(?:\.\./)?(a_\d[^"]*)"', files[hashed])
        assert {name.decode() for name in referred} <= set(files)
    first = json.loads(files[table["a_1.pixi.json"]])["meta"]
    assert first["image"] == table["a_1.png"]
    assert first["related_multi_packs"] == [table["a_2.pixi.json"], table["a_3.pixi.json"]]
    assert b'#include "a_3.h"' in files["a.h"]
    assert f'"{table["a_3.png"]}"'.encode() in files["a_3.h"]


def test_a_one_icon_patch_renames_one_page_and_what_refers_to_it(icons):
    icons.set(**THREE_PAGES)
    icons.doit()
    before = names(icons)
    icons.draw("s1x", noise(9, 60, 59))
    assert "changed s1x" in icons.packrat("check", fails=True, PACKRAT_CACHE="other").output
    line = icons.doit()["a"]
    renamed = [plain for plain, hashed in names(icons).items() if before[plain] != hashed]
    assert [plain.partition(".")[2] for plain in renamed] == ["png", "json"]
    assert (len(line["written"]), line["decoded"]) == (3, 1)
    icons.assert_equals_clean_build()
    icons.set(max_size=64)
    assert icons.doit()["a"]["decoded"] == 0
    icons.assert_equals_clean_build()


def test_check_blames_no_sprite_for_what_a_lossy_page_did_to_it(game):
    images = {"both": ["webp", "png"], "lossy": "webp", "rich": "png8", "plain": "png8"}
    table = '[atlas.{0}]\nsources = "art/{0}"\nimage = {1}\neffort = "fast"\n'
    game.configure("".join(table.format(name, json.dumps(i)) for name, i in images.items()))

    def draw(letter, seed):
        for name in images:
            game.draw(f"{name}/{name}_{letter}", noise(seed, 11, 11) | 127 * (name == "plain"))

    for seed, letter in enumerate("xyz"):
        draw(letter, seed)
    game.doit()
    draw("y", 9)
    output = game.packrat("check", fails=True).output
    assert sorted(re.findall(r"changed (\w+)", output)) == ["both_y", "plain_y"]


def test_shipped_atlases_pass_through_a_shared_cache(icons, tmp_path):
    icons.set(scales=[1, 0.5], image=["webp", "png"], formats=["pixi", "godot"], **THREE_PAGES)
    other, remote = icons.checkout(tmp_path / "other"), str(tmp_path / "remote")
    icons.doit(PACKRAT_REMOTE=remote, PACKRAT_REMOTE_MODE="write")
    assert {"a_3.webp", "a_3.webp.pixi.json", "a@0.5x.png.pixi.json"} <= set(names(icons))
    assert other.doit(PACKRAT_REMOTE=remote).outcomes == {"a": "restored"}
    assert other.outputs() == icons.outputs()


def test_jpeg_refuses_each_source_with_transparency(icons):
    icons.draw("trimmed", margin(noise(1), 1))
    icons.draw("faint", noise(1) // 2)
    icons.set(image=["png", "jpeg"])
    errors = icons.doit(fails=True).errors
    assert [error.split(": ")[1] for error in errors] == ["art/faint.png", "art/trimmed.png"]
    assert "it has transparency, which JPEG cannot hold" in errors[0]


@pytest.mark.parametrize("key", ["bytes", "pages", "memory"])
def test_a_budget_holds_to_the_unit_and_an_overrun_keeps_the_outputs(icons, key):
    baked = icons.bake(max_size=64)
    files = icons.outputs()
    cost = {
        "bytes": sum(len(data) for path, data in files.items() if "manifest" not in path),
        "pages": 3,
        "memory": sum(4 * width * height for width, height in baked.sizes),
    }[key]
    icons.configure(f"{ATLAS}max_size = 64\nbudget = {{ {key} = {cost} }}")
    assert icons.doit()["a"]["decoded"] == 0
    icons.configure(f"{ATLAS}max_size = 64\nbudget = {{ {key} = {cost - 1} }}")
    (error,) = icons.doit(fails=True).errors
    assert re.search(
        rf"`a` is over its budget: {cost:,} [a-z ]+ \(the limit is {cost - 1:,}\)", error
    )
    assert "largest sprites: `s0x` (60x60), `s1x` (60x59), `s2x` (60x58)." in error
    assert icons.outputs() == files


def test_each_variant_and_image_type_has_the_whole_budget(icons):
    settings = f'{ATLAS}scales = [0.5, 1]\nimage = ["png", "webp-lossless"]\nmax_size = 64\n'
    icons.configure(settings + "budget = { pages = 3 }")
    icons.doit()
    icons.configure(settings + "budget = { pages = 2 }")
    assert (
        "`a` as png is over its budget: 3 pages (the limit is 2)"
        in icons.doit(fails=True).errors[0]
    )


def test_watch_only_warns_and_what_it_wrote_fails_every_other_build(icons, watch, tmp_path):
    icons.configure(f'{ATLAS}budget = {{ bytes = "1 kB" }}')
    watcher = watch(icons)
    watcher.until(lambda: "warning: packrat.toml: `a` is over its budget" in watcher.output)
    icons.draw("s0x", noise(9, 60, 60))
    watcher.until_baked("s0x", noise(9, 60, 60))
    watcher.until_at_rest()
    assert not watcher.errors
    assert icons.doit(fails=True).outcomes == {"a": "failed"}
    assert "over its budget" in icons.packrat("check", fails=True).errors[0]
    restored = icons.checkout(tmp_path / "restored", ".packrat")
    assert restored.doit(fails=True)["a"]["decoded"] == 0
    assert not restored.outputs()


@pytest.mark.parametrize(
    ("budget", "fix"),
    [
        ("{ size = 1 }", "any of bytes, pages or memory"),
        ('{ bytes = "big" }', "For `bytes`, use"),
        ("{ bytes = 1.5 }", "For `bytes`, use"),
    ],
)
def test_a_wrong_budget(icons, budget, fix):
    icons.configure(f"{ATLAS}budget = {budget}")
    assert fix in icons.doit(fails=True).errors[0]


def test_a_premultiplied_lossy_page_has_no_colour_where_it_is_clear(game):
    game.draw("s", margin(flat((250, 200, 40, 255), 9, 9), 20, 20, 20, 20))
    assert game.bake(image="webp", alpha="premultiply", trim=False).pages[0][0, 0].max() <= 2
