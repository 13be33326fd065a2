"""The grid packer, `min_size` and the `tiled` format."""

import json

import numpy as np
import pytest
from support.doc_blocks import block_with
from support.game import ATLAS, flat, noise, rgba


def tileset(game, name="a"):
    return json.loads((game.out / f"{name}.tsj").read_bytes())


def test_a_sheet_keeps_its_blank_and_repeated_tiles_in_place(game):
    sheet = noise(1, 80, 32)
    sheet[:16, 16:32] = sheet[16:, 64:] = 0
    sheet[16:, :16] = sheet[:16, :16]
    game.configure(block_with("tilesets.md", "[atlas.terrain]"))
    for _ in range(2):
        game.draw("terrain", sheet)
        game.doit()
        cells = rgba(game.out / "terrain.png").reshape(2, 18, 5, 18, 4)
        want = np.pad(sheet.reshape(2, 16, 5, 16, 4), [(0, 0), (1, 1)] * 2 + [(0, 0)], "edge")
        assert np.array_equal(cells, want)
        game.assert_equals_clean_build()
        sheet[:16, 32:48] = noise(2)
    found = tileset(game, "terrain")
    assert [found[key] for key in ("columns", "margin", "spacing", "tilecount")] == [5, 1, 2, 10]
    assert not any("animation" in tile for tile in found["tiles"])

    game.draw("terrain", sheet.transpose(1, 0, 2).copy())
    game.doit()
    assert tileset(game, "terrain")["columns"] == 2
    game.assert_equals_clean_build()


def test_the_first_tile_of_an_animation_plays_it(game):
    game.draw("grass", noise(1))
    game.draw("water", noise(2, 32, 16))
    rule = '[[atlas.a.sprite]]\nmatch = "water"\ngrid = 16\nduration = 250\n'
    game.configure(f'{ATLAS}formats = "tiled"\n{rule}')
    game.doit()
    steps = [{"tileid": 1, "duration": 250}, {"tileid": 2, "duration": 250}]
    assert [tile.get("animation") for tile in tileset(game)["tiles"]] == [None, steps, None]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"packer": "grid", "max_size": 20}, "a grid must fit one page"),
        ({"formats": "tiled", "columns": 2, "min_size": 128}, "Set columns = 7"),
        ({"formats": "tiled", "packer": "auto"}, 'Use "grid"'),
        ({"min_size": 100, "max_size": 100, "power_of_two": True}, "a page of 128x128"),
    ],
)
def test_what_cannot_be_laid_out_is_one_error(game, settings, words):
    for seed, name in enumerate("abc"):
        game.draw(name, noise(seed))
    game.set(**settings)
    (error,) = game.doit(fails=True).errors
    assert words in error


@pytest.mark.parametrize("own", [{}, {"packer": "rectpack"}, {"packer": "grid"}, {"stable": True}])
def test_min_size(game, own):
    game.draw("s", noise(1))
    assert game.bake(min_size=[40, 8], **own).sizes == [(40, 16)]
    baked = game.bake(min_size=[40, 20], power_of_two=True, **own)
    assert baked.sizes == [(64, 32)]
    assert np.array_equal(baked["s"], noise(1))
    game.assert_equals_clean_build()


@pytest.mark.parametrize("rule", ["", "source_scale = 1.0"])
def test_variants_pad_no_tile(game, rule):
    game.draw("tiles", flat((9, 9, 9, 255), 30, 15))
    own = "source_scale = 3" if rule else ""
    cut = f'[[atlas.a.sprite]]\nmatch = "tiles"\ngrid = 15\n{rule}'
    variants = "variants = [{ scale = 1 }, { scale = 0.5 }]"
    game.configure(f'{ATLAS}formats = "tiled"\n{variants}\npadding = 0\n{own}\n{cut}')
    game.doit()
    assert json.loads((game.out / "a.tsj").read_bytes())["tilewidth"] == 15
    assert rgba(game.out / "a.png")[..., 3].min() == 255
