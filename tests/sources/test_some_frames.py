"""A rule's `tags` and `frames`: pivots and nine-slices for some frames of a source."""

import json
import plistlib

import numpy as np
import pytest
from support import aseprite_files as ase
from support.game import ATLAS, margin, noise

TAGS = ase.tags(ase.tag("idle", 0, 1), ase.tag("walk", 2, 4, "reverse"))
ART = [margin(noise(n, 11, 11), 2, 2, 2, 2) for n in range(5)]
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="30" height="15">
<circle cx="7" cy="7" r="5" fill="red"/><circle cx="22" cy="7" r="5" fill="blue"/></svg>"""
BORDERS = "nine_slice = [3, 3, 5, 5]"


def rule(match, *lines, table="atlas.a"):
    return "\n".join([f"[[{table}.sprite]]", f'match = "{match}"', *lines, ""])


def bake(game, *parts, name="a"):
    game.configure(ATLAS + "".join(parts))
    game.doit()
    return game.read(name)


def pivots(baked):
    return [record.get("pivot", {}).get("x") for record in baked.records.values()]


@pytest.fixture(autouse=True)
def hero(game):
    game.write("art/hero.aseprite", ase.animation(ART, TAGS))


def test_later_rules_win_frame_by_frame(game):
    rules = [
        rule("hero", "frames = [0, 2]", "pivot = [1, 0]"),
        rule("hero", 'tags = "w*"', "pivot = [2, 0]"),
        rule("hero", 'tags = ["idle", "walk"]', "frames = 1", "pivot = [3, 0]"),
    ]
    assert pivots(bake(game, rules[0])) == [1, None, 1, None, None]
    assert pivots(bake(game, *rules)) == [1, 3, 2, 3, 2]
    assert pivots(bake(game, *rules, rule("*", "pivot = [4, 0]"), rules[1])) == [4, 4, 2, 2, 2]

    bake(game, *rules)
    longer = ase.tags(ase.tag("idle", 0, 2), ase.tag("walk", 3, 5))
    game.write("art/hero.aseprite", ase.animation([ART[0], *ART], longer))
    assert pivots(bake(game, *rules)) == [1, 3, 1, 2, 3, 2]
    game.assert_equals_clean_build()


def test_a_split_layer_or_its_cells_can_be_narrowed(game):
    layers = (
        ase.layer("arm"),
        ase.layer("leg"),
        *(ase.cel(n, [[(9, 9, 9, 255)] * 2]) for n in (0, 1)),
    )
    game.write("art/hero.aseprite", ase.sprite(ase.frame(*layers), size=(2, 1)))
    cell = rule("hero/arm", "frames = 1", "pivot = [1, 0]", "nine_slice = [0, 0, 0, 0]")
    baked = bake(game, "split_layers = true\n", rule("hero/arm", "grid = 1"), cell)
    assert pivots(baked) == [None, 1, None]
    assert ["scale9Borders" in r for r in baked.records.values()] == [False, True, False]


@pytest.mark.parametrize("source", ["hero", "dots"])
def test_a_frame_is_scaled_as_if_its_whole_source_had_its_borders(game, source):
    game.write("art/dots.svg", SVG)
    game.write("art/hero_n.aseprite", ase.animation(ART[::-1]))
    start = 'scales = 0.7\nmaps = { normal = "{name}_n" }\n' + rule("dots", "grid = 15")
    first, second = f"{source}_0000", f"{source}_0001"
    plain, whole, one = (
        {name: baked[name] for name in (first, second)}
        for lines in ([], [BORDERS], ["frames = 1", BORDERS])
        if (baked := bake(game, start, rule(source, *lines), name="a@0.7x"))
    )
    assert np.array_equal(one[first], plain[first])
    assert np.array_equal(one[second], whole[second])
    assert not np.array_equal(one[second], plain[second])
    game.assert_equals_clean_build()


def test_only_the_sources_with_the_tag_are_kept_whole(game):
    game.draw("rock", ART[0])
    baked = bake(game, "rotate = true\nmesh = true\n", rule("*", 'tags = "idle"', BORDERS))
    records = list(baked.records.values())
    assert ["scale9Borders" in record for record in records] == [True] * 2 + [False] * 4
    assert [record["trimmed"] for record in records] == [False] * 5 + [True]
    assert not any(record["rotated"] for record in records[:5])


def test_aseprites_json_gets_a_key_for_each_change(game):
    box = ase.slice_("box", ase.key(0, (0, 0, 15, 15), center=(1, 1, 9, 9)))
    game.write("art/hero.aseprite", ase.animation(ART, TAGS, box))
    rules = rule("hero", 'tags = "walk"', "pivot = [1, 1]")
    rules += rule("hero", "frames = 3", "nine_slice = false")
    baked = bake(game, 'formats = ["json-array", "aseprite"]\n', rules)
    assert ["scale9Borders" in r for r in baked.records.values()] == [True] * 3 + [False, True]
    slices = json.loads((game.out / "a/hero.aseprite.json").read_bytes())["meta"]["slices"]
    assert [[(k["frame"], "pivot" in k, "center" in k) for k in s["keys"]] for s in slices] == [
        [(0, False, True), (2, True, True), (3, True, False), (4, True, True)],
        [(0, False, True), (3, False, False), (4, False, True)],
    ]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (['tags = "fly"'], "is for the tag 'fly', which its art does not have"),
        (['tags = "wakl"'], "is close to 'walk'"),
        (["frames = [4, 5]"], "is for frame 5, which"),
        (['tags = "idle"', "frames = 2"], "is for frame 2 of the tag 'idle'"),
        (["frames = []"], "has an empty `frames`"),
        (["frames = -1"], "a whole number from 0"),
        (["frames = 1", "repeat = 1"], "Set `repeat` in another rule"),
        (['tags = "idle"', "duration = 9"], "Set `duration` in another rule"),
        (['tags = "idle"', "repeat = 1", "duration = 9"], "Set `duration` in another rule"),
        (["frames = 1", "nine_slice = [9, 0, 9, 0]"], "leaves no centre"),
    ],
)
def test_a_choice_that_cannot_hold_is_an_error(game, lines, words):
    game.configure(ATLAS + rule("hero", *lines, "pivot = [0, 0]"))
    (error,) = game.doit(fails=True).errors
    assert words in error


def test_a_tag_may_be_excluded_or_be_in_another_atlas(game):
    walk = 'tags = "walk"', "pivot = [1, 0]"
    assert pivots(bake(game, 'exclude_tags = "walk"\n', rule("hero", *walk))) == [None] * 2
    game.write("more/hero.aseprite", ase.animation(ART))
    other = '[atlas.b]\nsources = "more"\n'
    assert pivots(bake(game, other, rule("*", *walk, table="defaults"))) == [None] * 2 + [1] * 3
    game.configure(ATLAS + other + rule("hero", *walk, table="defaults"))
    assert "name its atlases in `only_in`" in game.doit(fails=True).output


@pytest.mark.parametrize("scales", [1, 0.7])
def test_excluding_a_tag_moves_no_value_to_another_frame(game, scales):
    nested = ase.tags(ase.tag("idle", 0, 1), ase.tag("walk", 2, 4), ase.tag("step", 4, 4))
    game.write("art/hero.aseprite", ase.animation(ART, nested))
    rules = [
        rule("hero", "frames = [0, 2]", "pivot = [1, 0]"),
        rule("hero", "frames = 3", BORDERS),
        rule("hero", 'tags = "step"', "pivot = [0, 0]"),
    ]
    start, name = f"scales = {scales}\n", "a" if scales == 1 else "a@0.7x"
    whole = bake(game, start, *rules, name=name)
    less = bake(game, start, 'exclude_tags = ["idle", "step"]\n', *rules, name=name)
    assert pivots(less) == pivots(whole)[2:] == [1, None, 0]
    assert ["scale9Borders" in r for r in less.records.values()] == [False, True, False]
    assert np.array_equal(less["hero_0001"], whole["hero_0003"])
    bake(game, start, 'exclude_tags = ["idle", "step"]\npadding = 5\n', *rules, name=name)
    game.assert_equals_clean_build()


def test_a_tag_keeps_its_path_when_its_namesake_is_excluded(game):
    spans = ("idle", 0, 1), ("go", 0, 0), ("walk", 2, 4), ("go", 2, 3)
    game.write("art/hero.aseprite", ase.animation(ART, ase.tags(*(ase.tag(*s) for s in spans))))
    start = 'exclude_tags = ["idle", "idle/go"]\nformats = ["json-array", "aseprite"]\n'
    baked = bake(game, start, rule("hero", 'tags = "walk/go"', "pivot = [1, 0]", "repeat = 3"))
    assert pivots(baked) == [1, 1, None]
    tags = json.loads((game.out / "a/hero.aseprite.json").read_bytes())["meta"]["frameTags"]
    assert [tag.get("repeat") for tag in tags] == [None, "3"]


def test_a_repeat_for_a_missing_tag_is_an_error(game):
    game.configure(ATLAS + rule("hero", 'tags = "fly"', "repeat = 1"))
    assert "is for the tag 'fly'" in game.doit(fails=True).output


def test_frames_does_not_count_through_a_numbered_sequence(game):
    for number in range(2):
        game.draw(f"run_{number}", ART[number])
    game.configure(ATLAS + rule("run_*", "frames = 0", "pivot = [1, 0]"))
    assert "put that still's name in `match`" in game.doit(fails=True).output


def test_cocos2d_is_told_to_leave_one_frames_anchor(game):
    bake(game, 'formats = ["json-array", "cocos2d"]\n', rule("hero", "frames=1", "pivot=[1, 1]"))
    frames = plistlib.loads((game.out / "a.plist").read_bytes())["frames"].values()
    assert [frame["anchor"] for frame in frames] == ["{0.5,0.5}", "{1,0}", *["{0.5,0.5}"] * 3]
