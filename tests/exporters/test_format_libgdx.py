"""The libgdx format, read back to pixels by its conventions."""

import numpy as np
import pytest
from support import scene
from support.game import noise
from support.libgdx import regions
from support.scene import CYCLES, FRAMES, RAT


def test_regions_give_back_the_art_though_turned_anticlockwise(game):
    formats = '{ format = "libgdx", indexes = false, extras = true }'
    scene.bake_scene(game, formats, name="deep/er")
    found = {region["name"]: region for region in regions(game.out / "deep/er.atlas")}
    scene.assert_is_the_art({name: region["pixels"] for name, region in found.items()})
    assert {region["index"][0] for region in found.values()} == {-1}
    assert found["wide"]["rotate"] == found[RAT[0]]["rotate"] == ["true"]
    assert found["ui/panel"]["split"] == [1, 3, 2, 4]
    assert (found[RAT[1]]["duration"], found[RAT[1]]["pivot"]) == ([250], [7, 4])
    for page in (region["page"] for region in found.values()):
        assert page["size"] == [page["pixels"].shape[1], page["pixels"].shape[0]]


def test_the_documented_config_makes_animations_of_names_and_indexes(game):
    for n in (2, 10):
        game.draw(f"run_{n}", noise(n))
    scene.bake_as_documented(game, "libgdx")
    found = sorted(regions(game.out / "sprites.atlas"), key=lambda region: region["index"])
    due = {name: [FRAMES[frame] for frame in cycle] for name, cycle in CYCLES.items()}
    for name, frames in (due | {"run": [noise(2), noise(10)]}).items():
        assert np.array_equal([r["pixels"] for r in found if r["name"] == name], frames)


def test_lines_are_those_that_old_parsers_count(game):
    game.draw("hero", FRAMES["hero"])
    scene.bake(game, '"libgdx"', "rotate = true\nmax_size = [10, 14]\nborder = 2")
    assert (game.out / "sprites.atlas").read_text().split("\n") == [
        *("", "sprites.png", "size: 10, 14", "format: RGBA8888", "filter: Nearest, Nearest"),
        *("repeat: none", "hero", "  rotate: true", "  xy: 2, 2", "  size: 10, 6"),
        *("  orig: 16, 12", "  offset: 2, 5", "  index: -1", ""),
    ]


def test_pages_tell_their_filter_and_alpha(game):
    game.draw("s", noise(1))
    scene.bake(game, '{ format = "libgdx", filter = "mipmap" }', 'alpha = "premultiply"')
    page = regions(game.out / "sprites.atlas")[0]["page"]
    assert (page["filter"], page["pma"]) == (["MipMapLinearLinear", "Linear"], ["true"])


def test_mipmaps_get_pages_that_every_device_draws(game):
    game.draw("s", noise(1, 10, 30))
    for more, size in (("", [16, 32]), ("power_of_two = false", [10, 30])):
        scene.bake(game, '{ format = "libgdx", filter = "mipmap" }', more)
        assert regions(game.out / "sprites.atlas")[0]["page"]["size"] == size


def test_it_shares_no_turned_page_with_a_clockwise_format(game):
    game.draw("wide", FRAMES["wide"])
    narrow = "rotate = true\nmax_size = [20, 30]"
    (error,) = scene.bake(game, '"libgdx", "json-array"', narrow, fails=True).errors
    assert "libgdx turns sprites anticlockwise and json-array clockwise" in error
    (error,) = scene.bake(game, '"libgdx", "css"', narrow, fails=True).errors
    assert "which readers of css cannot draw" in error
    scene.bake(game, '"libgdx", "json-array"')
    assert np.array_equal(regions(game.out / "sprites.atlas")[0]["pixels"], FRAMES["wide"])


def test_changing_to_a_clockwise_format_turns_the_page(game):
    game.draw("wide", FRAMES["wide"])
    for formats in ('"libgdx"', '"json-array"'):
        scene.bake(game, formats, "rotate = true\nmax_size = [20, 30]")
    assert np.array_equal(game.read("sprites")["wide"], FRAMES["wide"])


@pytest.mark.parametrize("name", ["xy: 1", "new\nline", " first", "last\u00a0"])
def test_a_name_that_would_corrupt_the_file_is_refused(game, name):
    game.draw(f"{name}.png", noise(1))
    game.draw("fine, é", noise(2))
    (error,) = scene.bake(game, '"libgdx"', fails=True).errors
    assert "cannot stand in a libGDX atlas" in error
    assert name.split()[0] in error.split(".png")[0]
