"""Aseprite files in a bake: names, selection, trimming, slices, and what an edit costs."""

import json

import numpy as np
import pytest
from support.aseprite_files import (
    BLUE,
    CLEAR,
    INDEXED,
    RED,
    animation,
    cel,
    cel_chunk,
    frame,
    key,
    layer,
    palette,
    slice_,
    sprite,
    tag,
    tags,
    user_data,
)
from support.game import ATLAS, covered, margin, noise


def frames(count, size=8):
    return [noise(n, size, size) for n in range(count)]


def two_layers(first="body", second="arm"):
    layers = (layer(first), layer(second))
    return sprite(frame(*layers, cel(0, [[RED]]), cel(1, [[BLUE]], at=(1, 0))), size=(2, 1))


def row(baked, name):
    return [tuple(pixel) for pixel in baked[name][0]]


def test_a_file_gives_indexed_frames_or_one_still(game):
    game.write("art/hero.aseprite", animation(frames(2), tags(tag("walk", 0, 1))))
    game.write("art/logo.ASE", animation(frames(1)))
    baked = game.bake()
    assert baked.names == ["hero_0000", "hero_0001", "logo"]
    assert np.array_equal(baked["hero_0001"], noise(1, 8, 8))


@pytest.mark.parametrize("alias", [True, False])
@pytest.mark.parametrize(
    ("direction", "order"),
    [
        ("forward", [1, 2, 3]),
        ("reverse", [3, 2, 1]),
        ("pingpong", [1, 2, 3, 2]),
        ("pingpong_reverse", [3, 2, 1, 2]),
    ],
)
def test_frames_can_be_named_by_tag_in_playing_order(game, direction, order, alias):
    marks = tags(tag("walk", 1, 3, direction), tag("hit", 3, 3, direction))
    game.write("art/hero.aseprite", animation(frames(5), marks))
    baked = game.bake(frame_names="tag", alias=alias)
    walk = {f"hero/walk_{step:04}": n for step, n in enumerate(order)}
    expected = {"hero_0000": 0, "hero_0004": 4, "hero/hit_0000": 3, **walk}
    assert baked.names == list(expected)
    assert all(np.array_equal(baked[name], noise(n, 8, 8)) for name, n in expected.items())
    assert len({covered(record) for record in baked.records.values()}) == 5


def test_two_tags_with_one_name_cannot_name_frames(game):
    game.write("art/hero.aseprite", animation(frames(2), tags(tag("a", 0, 0), tag("a", 1, 1))))
    game.bake()
    game.set(frame_names="tag")
    (error,) = game.doit(fails=True).errors
    assert "art/hero.aseprite: it gives two frames named `hero/a_0000`" in error


def test_a_cel_with_no_image_keeps_its_user_data(game):
    empty = cel_chunk(0, 2, bytes(4)), user_data("footstep")
    game.write("art/hero.ase", sprite(frame(layer(), cel(0, [[RED]])), frame(*empty)))
    assert row(game.bake(formats=["json-array", "aseprite"]), "hero_0001") == [CLEAR]
    (listed,) = json.loads((game.out / "a/hero.aseprite.json").read_bytes())["meta"]["layers"]
    assert listed["cels"] == [{"frame": 1, "data": "footstep"}]


def test_a_tag_that_c_cannot_hold_is_an_error(game):
    game.write("art/hero.aseprite", animation(frames(1), tags(tag("\U0001f600" * 1024, 0, 0))))
    game.set(frame_names="tag", formats="c")
    assert "cannot stand in a C string" in game.doit(fails=True).errors[0]


def test_rules_select_layers_for_some_sources_and_exclusions_add_up(game):
    layers = map(layer, ("sketch", "body", "arm"))
    data = sprite(frame(*layers, *(cel(n, [[RED]], at=(n, 0)) for n in range(3))), size=(3, 1))
    for name in ("plain", "foes/bat", "foes/boss"):
        game.write(f"art/{name}.aseprite", data)
    game.write("art/foes/rat.ase", animation(frames(3), tags(tag("x", 0, 0), tag("y", 1, 1))))
    game.configure(
        f'{ATLAS}exclude_layers = "sketch"\nexclude_tags = "x"\n'
        '[[atlas.a.sprite]]\nmatch = "foes/*"\nexclude_layers = ["a*"]\nexclude_tags = "y"\n'
        '[[atlas.a.sprite]]\nmatch = "**/boss"\nexclude_layers = []\nsplit_layers = true\n'
    )
    assert not game.doit().warnings
    baked = game.read()
    assert {name: row(baked, name) for name in baked.names} == {
        "plain": [CLEAR, RED, RED],
        "foes/bat": [CLEAR, RED, CLEAR],
        "foes/boss/body": [CLEAR, RED, CLEAR],
        "foes/rat": [tuple(pixel) for pixel in frames(3)[2][0]],
    }


@pytest.mark.parametrize("table", ["atlas.a", "atlas.b", "defaults"])
def test_a_rule_is_idle_only_if_it_matches_in_none_of_its_atlases(game, table):
    game.write("art/x/bat.aseprite", two_layers())
    game.draw("y/rock", noise(1))
    rules = "".join(f'[[{table}.sprite]]\nmatch = "{m}"\n' for m in ("**/bat", "bat.aseprite"))
    game.configure(f'{ATLAS}[atlas.b]\neach = "art/*"\n{rules}')
    (error,) = game.doit(fails=True).errors
    assert f"the rule for bat.aseprite in `{table}.sprite` matches no source" in error


def test_split_layers_are_no_numbered_run(game):
    game.write("art/hero.aseprite", two_layers("Layer 1", "Layer 2"))
    assert game.bake(split_layers=True, numbered="index").names == ["hero/Layer 1", "hero/Layer 2"]


def test_the_readers_warnings_name_the_file_whatever_is_cached(game):
    chunks = (palette([CLEAR, RED]), layer("ghost", opacity=100), cel(0, [[1]]))
    game.write("art/hero.aseprite", sprite(frame(*chunks), depth=INDEXED))
    for padding in (1, 2, 1):
        game.draw("rock", noise(1))
        game.set(padding=padding)
        (warning,) = game.doit().warnings
        assert warning.startswith("warning: art/hero.aseprite: ")
        assert "ghost" in warning


def moving_dot():
    """Frames of 8x8 whose art lies within 5x4 at (1, 2), and whose margins are faintly painted."""
    images = [margin(noise(1, 2, 2), 1, 2, 5, 4), margin(noise(2, 1, 3), 5, 3, 2, 2)]
    images.append(np.zeros((8, 8, 4), np.uint8))
    for image in images:
        image[5, 1], image[7, 7] = (9, 9, 9, 3), (9, 9, 9, 3)
    return images


@pytest.mark.parametrize("saved_as", ["aseprite", "run"])
def test_shared_trim_gives_all_frames_one_box(game, saved_as):
    images = moving_dot()
    if saved_as == "aseprite":
        game.write("art/dot.aseprite", animation(images))
    for n, image in enumerate(images if saved_as == "run" else []):
        game.draw(f"dot_{n:04}", image)
    baked = game.bake(trim="shared", alpha_threshold=3)
    for n, image in enumerate(images):
        assert baked.records[f"dot_{n:04}"]["spriteSourceSize"] == {"x": 1, "y": 2, "w": 5, "h": 4}
        assert np.array_equal(baked[f"dot_{n:04}"][:7], image[:7])


def test_a_runs_shared_box_follows_its_members(game):
    for n, image in enumerate(moving_dot()):
        game.draw(f"dot_{n}", image)
    game.bake(trim="shared", alpha_threshold=3)
    (game.art / "dot_1.png").unlink()
    game.doit()
    assert game.read().records["dot_2"]["spriteSourceSize"] == {"x": 1, "y": 2, "w": 2, "h": 2}
    game.assert_equals_clean_build()


def test_a_slices_pivot_reaches_json_array_while_its_key_holds(game):
    keys = (key(1, (2, 2, 4, 4), pivot=(2, 4)), key(3, (0, 0, 0, 0)))
    hitbox = slice_("hitbox", key(0, (0, 0, 8, 8)))
    game.write("art/hero.aseprite", animation(frames(4), hitbox, slice_("feet", *keys)))
    pivots = [record.get("pivot") for record in game.bake().records.values()]
    assert pivots == [None, {"x": 0.5, "y": 0.75}, {"x": 0.5, "y": 0.75}, None]


def test_a_nine_slice_is_never_trimmed_or_turned(game):
    panel = slice_("panel", key(0, (1, 0, 47, 16), center=(3, 4, 40, 8), pivot=(0, 0)))
    game.write("art/panel.aseprite", animation([margin(noise(1, 47, 16), left=1)], panel))
    record = game.bake(rotate=True).records["panel"]
    assert list(record)[-2:] == ["pivot", "scale9Borders"]
    assert record["scale9Borders"] == {"x": 4, "y": 4, "w": 40, "h": 8}
    assert (record["trimmed"], record["rotated"]) == (False, False)
    game.set(rotate=True, max_size=[16, 48])
    assert "48x16 does not fit" in game.doit(fails=True).errors[0]


def test_a_repainted_frame_encodes_only_its_bands(game):
    images = frames(100, 40)
    game.write("art/hero.aseprite", animation(images))
    game.bake(max_size=512)
    images[50] = noise(500, 40, 40)
    game.write("art/hero.aseprite", animation(images))
    line = game.doit()["a"]
    assert not line["packed"]
    assert 1 <= line["bands_encoded"] <= 2 < line["bands"]
    game.assert_equals_clean_build()


def test_a_neighbours_edit_does_not_composite_the_file_again(game):
    game.write("art/hero.aseprite", animation(frames(6)))
    game.write("art/logo.aseprite", animation(frames(1, 9)))
    game.draw("rock", noise(1))
    game.doit()
    for pixels in (noise(2), noise(3, 30, 5)):
        game.draw("rock", pixels)
        line = game.doit()["a"]
        assert (line["decoded"], line["bands_encoded"]) == (1, 1)
    game.assert_equals_clean_build()


def test_another_selection_decodes_no_image(game):
    game.write("art/hero.aseprite", animation(frames(2)))
    game.draw("rock", noise(1))
    game.doit()
    game.set(exclude_layers="sketch")
    assert game.doit()["a"]["decoded"] == 1


@pytest.mark.parametrize("settings", [{}, {"frame_names": "tag"}, {"max_size": 40}])
def test_new_durations_and_tags_rewrite_no_page(game, settings):
    images = [margin(noise(n, 16 - n, 12), right=n) for n in range(4)]
    game.write("art/foe.aseprite", animation(frames(3, 17)))
    game.write("art/hero.aseprite", animation(images, tags(tag("a", 0, 1), tag("b", 2, 3))))
    game.bake(formats=["json-array", "aseprite"], **settings)
    retagged = tags(tag("z", 0, 2, "pingpong"))
    game.write("art/hero.aseprite", animation(images, retagged, durations=[10, 20, 30, 40]))
    line = game.doit()["a"]
    assert "a/hero.aseprite.json" in line["written"]
    assert not [name for name in line["written"] if name.endswith(".png")]
    assert not line["packed"]
    game.assert_equals_clean_build()


def test_the_tags_of_a_file_too_large_for_a_page_stay_whole(game):
    marks = tags(tag("a", 0, 2), tag("b", 3, 5), tag("c", 6, 8))
    game.write("art/hero.aseprite", animation(frames(9, 30), marks))
    baked = game.bake(max_size=64, frame_names="tag")
    assert len({(name[:6], page) for name, page in baked.page_of.items()}) == 3


def test_bad_files_are_named_together(game):
    game.write("art/cut.aseprite", animation(frames(3))[:-40])
    game.write("art/colours.ase", b"ASEF\0\1\0\0\0\0\0\0")
    errors = game.doit(fails=True).errors
    assert "art/colours.ase: " in errors[0]
    assert "swatch" in errors[0]
    assert "art/cut.aseprite: " in errors[1]
    assert "cut off" in errors[1]
