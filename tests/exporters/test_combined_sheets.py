"""The aseprite format with `combined`, and its patterns for names."""

import json

import numpy as np
import pytest
from support import aseprite_files as ase
from support import scene
from support.doc_blocks import block_with
from support.game import cleared, margin, noise, restored, rgba

COMBINED = '{ format = "aseprite", combined = true%s }'
DICE = [margin(noise(n, 5, 6), n, 1, 4 - n, 2) for n in range(3)]


def draw_dice(game, name="dice.aseprite", images=DICE):
    marks = ase.tags(ase.tag("roll", 1, 2)), ase.slice_("top", ase.key(1, (1, 2, 3, 4)))
    return game.write(f"art/{name}", ase.animation(images, *marks))


def read(game, name="sprites.aseprite.json"):
    sheet = json.loads((game.out / name).read_bytes())
    page, records = cleared(rgba(game.out / sheet["meta"]["image"])), sheet["frames"]
    if isinstance(records, list):
        records = {record["filename"]: record for record in records}
    return {name: restored(page, record) for name, record in records.items()}, sheet


def spans(sheet):
    return [(tag["name"], tag["from"], tag["to"]) for tag in sheet["meta"]["frameTags"]]


@pytest.mark.parametrize("layout", ["array", "hash"])
def test_one_file_gives_the_editors_sheet(game, layout):
    draw_dice(game)
    scene.bake(game, COMBINED % f', suffix = ".json", layout = "{layout}"', name="dice")
    assert game.outputs().keys() == {"dice.png", "dice.json", "dice.manifest.json"}
    frames, sheet = read(game, "dice.json")
    assert list(frames) == ["dice 0.aseprite", "dice 1.aseprite", "dice 2.aseprite"]
    assert np.array_equal([*frames.values()], DICE)
    assert spans(sheet) == [("roll", 1, 2)]
    assert [key["frame"] for key in sheet["meta"]["slices"][0]["keys"]] == [1]
    assert b'"trimmed": true' not in game.outputs()["dice.json"]


def test_the_manuals_config_gives_each_file_its_two_plain_names(game):
    for name in ("dice", "coin"):
        draw_dice(game, f"{name}.aseprite")
    game.configure(block_with("aseprite.md", "combined = true"))
    game.doit()
    files = {path for path in game.outputs() if ".manifest." not in path}
    assert files == {"dice.png", "dice.json", "coin.png", "coin.json"}
    frames, sheet = read(game, "dice.json")
    assert np.array_equal(frames["dice 2.aseprite"], DICE[2])
    assert sheet["meta"]["image"] == "dice.png"


@pytest.mark.parametrize("others", ["", ', "json-array"'])
def test_tags_and_slices_point_at_their_own_frames(game, others):
    game.draw("axe", noise(7))
    draw_dice(game)
    for n in (1, 2):
        game.draw(f"walk_{n}", noise(n))
    rule = 'trim = true\nsprite = [{ match = "axe", pivot = [0.5, 1] }]'
    scene.bake(game, COMBINED % ', tagname_format = "{title}/{tag}"' + others, rule)
    frames, sheet = read(game)
    dice = [f"dice {n}.aseprite" for n in range(3)]
    assert list(frames) == ["axe.png", *dice, "walk 0.png", "walk 1.png"]
    assert np.array_equal([frames[name] for name in dice], DICE)
    assert spans(sheet) == [("dice/roll", 2, 3), ("walk/walk", 4, 5)]
    keys = {
        s["name"]: [(k["frame"], k["bounds"]["w"]) for k in s["keys"]]
        for s in sheet["meta"]["slices"]
    }
    assert keys == {"packrat": [(0, 16), (1, 0)], "top": [(2, 3), (4, 0)]}


def test_each_page_has_a_sheet_and_edits_equal_a_clean_build(game):
    path = draw_dice(game)
    scene.bake(game, '"aseprite"', "max_size = [32, 16]")
    game.draw("wall", noise(9, 30, 15))
    scene.bake(game, COMBINED % "", "max_size = [32, 16]")
    names = {tuple(read(game, f"sprites_{n}.aseprite.json")[0]) for n in (1, 2)}
    assert names == {("wall.png",), tuple(f"dice {n}.aseprite" for n in range(3))}
    game.assert_equals_clean_build()

    draw_dice(game, images=[DICE[0] // 2, *DICE[1:]])
    told = game.packrat("check", fails=True).output
    assert "dice 0.aseprite" in told
    assert "dice 1.aseprite" not in told
    game.doit()
    path.rename(path.with_suffix(".ase"))
    game.doit()
    game.assert_equals_clean_build()


@pytest.mark.parametrize(
    ("pattern", "due"),
    [
        ("{frame}", ["0", "1", "2"]),
        ("{title}_{frame001}", ["dice_001", "dice_002", "dice_003"]),
        ("{tag}:{tagframe1}", [":1", "roll:1", "roll:2"]),
    ],
)
def test_frames_are_named_by_a_pattern(game, pattern, due):
    draw_dice(game)
    scene.bake(game, COMBINED % f', filename_format = "{pattern}"')
    assert list(read(game)[0]) == due


@pytest.mark.parametrize(
    ("formats", "words"),
    [
        (COMBINED % ', filename_format = "{frame}"', "art/dice.aseprite both give the frame `0`"),
        (COMBINED % ', filename_format = "{layer}"', "{title}, {extension}"),
        (COMBINED % ', suffix = ".json"' + ', "json-array"', "both end in .json"),
    ],
)
def test_what_would_lose_a_frame_or_a_file_is_refused(game, formats, words):
    draw_dice(game)
    draw_dice(game, "more.aseprite")
    (error,) = scene.bake(game, formats, fails=True).errors
    assert words in error
