"""The aseprite and exojs formats, read by the rules of ExoJS's loader."""

import json
import sys

import numpy as np
import pytest
from PIL import Image
from support.aseprite_files import (
    animation,
    cel,
    frame,
    key,
    layer,
    slice_,
    sprite,
    tag,
    tags,
    user_data,
)
from support.game import ATLAS, cleared, margin, noise, restored, rgba


class ExoSheet:
    """What ExoJS makes of a sheet. It ignores names, `rotated` and `sourceSize`."""

    def __init__(self, path):
        self.json = json.loads(path.read_bytes())
        self.meta = self.json["meta"]
        self.page = cleared(rgba(path.parent / self.meta["image"]))
        records = self.json["frames"]
        if isinstance(records, dict):  # JavaScript lists keys like these in numeric order
            records = [records[name] for name in sorted(records, key=int)]
        self.records = records
        self.clips = {clip["name"]: clip for clip in self.meta["frameTags"]}

    def sequence(self, name):
        clip = self.clips[name]
        up = list(range(clip["from"], clip["to"] + 1))
        assert up[-1] < len(self.records), "ExoJS would skip these frames"
        down = up[::-1]
        orders = {"forward": up, "reverse": down}
        orders |= {"pingpong": up + down[1:-1], "pingpong_reverse": down + up[1:-1]}
        return [self.records[n] for n in orders[clip["direction"]]]

    def cycles(self, name):
        repeat = self.clips[name].get("repeat")
        assert repeat is None or (isinstance(repeat, str) and int(repeat) > 0), "ExoJS would throw"
        return repeat and int(repeat)

    def play(self, name):
        """Each frame as it is drawn, with its duration."""
        records = self.sequence(name)
        assert len({(r["frame"]["w"], r["frame"]["h"]) for r in records}) == 1, "it would stretch"
        return [(restored(self.page, r | {"rotated": False}), r["duration"]) for r in records]

    def slice_at(self, name, number):
        (keys,) = (item["keys"] for item in self.meta["slices"] if item["name"] == name)
        return [k for k in keys if k["frame"] <= number][-1]


def walker(count):
    """Frames of one size, whose art differs in size and place."""
    return [margin(noise(n, 3 + n, 4), n % 3, 1, 14 - n - n % 3, 2) for n in range(count)]


def bake_sheet(game, name="hero", *, format="exojs", **settings):
    game.set(formats=[format], **settings)
    game.doit()
    return ExoSheet(game.out / f"a/{name}.{format}.json")


def assert_plays(sheet, name, images, durations):
    played = sheet.play(name)
    assert [duration for _, duration in played] == durations
    assert np.array_equal([pixels for pixels, _ in played], images)


def test_a_sheet_is_shaped_like_aseprites_own(game):
    marks = (tags(tag("walk", 0, 0, repeat=2)), user_data("steps", colour=(1, 2, 3, 255)))
    box = (slice_("box", key(0, (1, 2, 3, 4), center=(1, 1, 1, 2), pivot=(2, 3))), user_data("hit"))
    chunks = (layer("body", opacity=255), *marks, *box, cel(0, noise(1, 5, 6)))
    game.write("art/foes/bat.aseprite", sprite(frame(*chunks, duration=70), size=(5, 6)))
    whole = {"x": 0, "y": 0, "w": 5, "h": 6}
    record = {"filename": "0", "frame": whole, "rotated": False, "trimmed": False}
    record |= {"spriteSourceSize": whole, "sourceSize": {"w": 5, "h": 6}, "duration": 70}
    walk = {"name": "walk", "from": 0, "to": 0, "direction": "forward", "repeat": "2"}
    box_key = {"frame": 0, "bounds": {"x": 1, "y": 2, "w": 3, "h": 4}}
    box_key |= {"center": {"x": 1, "y": 1, "w": 1, "h": 2}, "pivot": {"x": 2, "y": 3}}
    meta = {
        "app": "https://www.aseprite.org/",
        "version": "1.3",
        "image": "../../a.png",
        "format": "RGBA8888",
        "size": {"w": 5, "h": 6},
        "scale": "1",
        "frameTags": [walk | {"color": "#010203ff", "data": "steps"}],
        "layers": [{"name": "body", "opacity": 255, "blendMode": "normal"}],
        "slices": [{"name": "box", "data": "hit", "keys": [box_key]}],
    }
    sheet = bake_sheet(game, "foes/bat", format="aseprite")
    assert json.dumps(sheet.json) == json.dumps({"frames": [record], "meta": meta})


@pytest.mark.parametrize("frame_names", ["source", "tag"])
@pytest.mark.parametrize(
    ("direction", "order"),
    [
        ("forward", [0, 1, 2]),
        ("reverse", [2, 1, 0]),
        ("pingpong", [0, 1, 2, 1]),
        ("pingpong_reverse", [2, 1, 0, 1]),
    ],
)
def test_exojs_plays_each_direction_with_its_timing(game, direction, order, frame_names):
    images, durations = walker(4), [10, 20, 30, 40]
    marks = tags(tag("go", 0, 2, direction), tag("pose", 3, 3, direction, repeat=3))
    game.write("art/hero.aseprite", animation(images, marks, durations=durations))
    sheet = bake_sheet(game, frame_names=frame_names)
    assert_plays(sheet, "go", [images[n] for n in order], [durations[n] for n in order])
    assert_plays(sheet, "pose", [images[3]], [40])
    assert (sheet.cycles("go"), sheet.cycles("pose")) == (None, 3)
    assert all(record["trimmed"] for record in sheet.records)


def test_the_hash_layout_holds_the_same_frames_by_position(game):
    game.write("art/hero.aseprite", animation(walker(12)))
    hashed = '{ format = "exojs", layout = "hash", suffix = ".hash.json" }'
    game.configure(f'{ATLAS}formats = ["exojs", {hashed}]\n')
    game.doit()
    array, table = (ExoSheet(game.out / f"a/hero.{kind}.json") for kind in ("exojs", "hash"))
    assert table.json["frames"] == {record.pop("filename"): record for record in array.records}
    assert list(table.json["frames"]) == [str(n) for n in range(12)]


def test_tags_and_slices_follow_their_frames_through_blanks_and_exclusions(game):
    images = walker(6)
    images[3] = np.zeros_like(images[3])
    marks = tags(tag("_wip", 0, 1), tag("blink", 2, 4), tag("end", 5, 5))
    box = slice_("box", key(0, (0, 0, 1, 1)), key(1, (0, 0, 2, 2)), key(4, (0, 0, 3, 3)))
    game.write("art/hero.aseprite", animation(images, marks, box, durations=[1, 2, 3, 4, 5, 6]))
    sheet = bake_sheet(game, exclude_tags="_*")
    assert list(sheet.clips) == ["blink", "end"]
    assert_plays(sheet, "blink", images[2:5], [3, 4, 5])
    assert_plays(sheet, "end", images[5:], [6])
    assert [sheet.slice_at("box", n)["bounds"]["w"] for n in range(4)] == [2, 2, 3, 3]


@pytest.mark.parametrize("name", ["spin.png", "spin.webp"])
def test_an_animated_image_gets_one_tag_and_keeps_its_timing(game, name):
    first, *rest = map(Image.fromarray, walker(3))
    options = {"save_all": True, "append_images": rest, "lossless": True}
    game.draw(f"fx/{name}", first, duration=[30, 50, 70], **options)
    assert_plays(bake_sheet(game, "fx/spin"), "fx/spin", walker(3), [30, 50, 70])


def test_a_gif_keeps_its_timing(game):
    first, *rest = (Image.new("RGB", (4, 4), (80 * n, 0, 0)) for n in range(3))
    game.draw("spin.gif", first, save_all=True, append_images=rest, duration=[30, 0, 70])
    assert [duration for _, duration in bake_sheet(game, "spin").play("spin")] == [30, 100, 70]


@pytest.mark.parametrize("numbered", ["animate", "index"])
def test_a_numbered_run_is_a_sheet_that_does_not_stretch(game, numbered):
    for number, image in zip((1, 2, 10), walker(3), strict=True):
        game.draw(f"walk_{number}", image)
    assert_plays(bake_sheet(game, "walk", numbered=numbered), "walk", walker(3), [100] * 3)


def test_only_exojs_tags_an_untagged_file(game):
    game.write("art/hero.aseprite", animation(walker(2)))
    assert not bake_sheet(game, format="aseprite").clips
    assert_plays(bake_sheet(game), "hero", walker(2), [100, 100])


def test_each_sheet_lies_on_one_of_the_shared_pages(game):
    """All start with one picture, which must be repeated on each page."""
    casts = {n: [noise(99, 30, 30), noise(n, 30, 30)] for n in range(5)}
    for n, images in casts.items():
        game.write(f"art/foe{n}x.aseprite", animation(images))
    sheets = [bake_sheet(game, f"foe{n}x", max_size=64, keep_together=False) for n in casts]
    assert {sheet.meta["image"] for sheet in sheets} == {"../a_1.png", "../a_2.png"}
    for n, sheet in enumerate(sheets):
        assert_plays(sheet, f"foe{n}x", casts[n], [100, 100])


def test_a_removed_source_takes_its_sheet_along(game):
    game.write("art/hero.aseprite", animation(walker(2)))
    game.write("art/foes/bat.aseprite", animation(walker(3)))
    bake_sheet(game)
    (game.art / "foes/bat.aseprite").unlink()
    game.doit()
    assert not (game.out / "a/foes").exists()
    game.assert_equals_clean_build()


def test_users_text_stays_text(game):
    text = 'a "b"\\\n\u732b\u2028</script>'
    game.write("art/hero.aseprite", animation(walker(1), tags(tag(text, 0, 0)), user_data(text)))
    assert bake_sheet(game).clips[text]["data"] == text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rotate": True}, "rotate = true, which readers of exojs cannot draw. Use false"),
        ({"trim": True}, 'trim = true, which readers of exojs cannot draw. Use "shared" or false'),
        (
            {"max_size": 20},
            "art/hero.aseprite: the 9 frames of `hero` do not fit a page of at most",
        ),
    ],
)
def test_what_a_format_cannot_hold_is_an_error(game, settings, message):
    game.write("art/hero.aseprite", animation(walker(9)))
    game.set(formats=["json-array", "exojs"], **settings)
    (error,) = game.doit(fails=True).errors
    assert message in error


def test_two_sheets_cannot_share_a_name(game):
    game.write("art/walk.aseprite", animation(walker(2)))
    game.draw("walk_1", noise(1))
    game.draw("walk_2", noise(2))
    game.set(formats="aseprite")
    (error,) = game.doit(fails=True).errors
    assert (
        "art/walk_1.png: it and art/walk.aseprite both give the file `walk.aseprite.json`" in error
    )


@pytest.mark.parametrize("name", ["../../../x", "..\\..\\..\\x", "two\nlines", "\xe9" * 121])
def test_a_layer_that_cannot_name_a_file_is_refused_before_anything_is_written(game, name):
    game.write("art/hero.aseprite", sprite(frame(layer(name))))
    game.set(formats="aseprite", split_layers=True)
    (error,) = game.doit(fails=True).errors
    assert "cannot stand in a file's path" in error
    assert not game.outputs()


@pytest.mark.skipif(sys.platform == "win32", reason="the sheets cannot be written")
@pytest.mark.parametrize("name", ["Aux", "etc./b", "fx: glow"])
def test_a_layer_that_cannot_name_a_file_on_windows_gets_a_warning(game, name):
    game.write("art/hero.aseprite", sprite(frame(*map(layer, ["cone", "etc.", name]))))
    game.set(formats="exojs", split_layers=True)
    (warning,) = game.doit().warnings
    assert f"'hero/{name}.exojs.json' cannot stand in a file's path on Windows" in warning


def test_an_atlas_cannot_lie_among_anothers_sheets(game):
    game.configure(f'[defaults]\nformats = "exojs"\n{ATLAS}[atlas."a/b"]\nsources = "art"\n')
    assert "`a` and `a/b` could write the same file" in game.doit(fails=True).errors[0]


def test_stills_that_no_other_format_lists_get_sheets(game):
    game.write("art/hero.aseprite", animation(walker(2)))
    game.draw("rock", noise(1))
    game.set(formats=["exojs", "typescript"])
    assert not game.doit().warnings
    path = game.out / "a/rock.exojs.json"
    assert list(ExoSheet(path).clips) == ["rock"]
    (record,) = json.loads(path.read_bytes())["frames"]
    assert np.array_equal(restored(rgba(game.out / "a.png"), record), noise(1))
    game.set(formats=["exojs", "json-array"])
    game.doit()
    assert not path.exists()


def test_what_exojs_would_misplay_is_an_error(game):
    game.write("art/hero.aseprite", animation(walker(2), tags(tag("a", 0, 0), tag("a", 1, 1))))
    game.draw("grow_1", noise(1, 4, 4))
    game.draw("grow_2", noise(1, 9, 9))
    game.set(formats="exojs")
    stretched, hidden = game.doit(fails=True).errors
    assert "art/grow_1.png: the files of `grow` differ in size" in stretched
    assert "art/hero.aseprite: several tags are named `a`" in hidden


@pytest.mark.parametrize("format", ["aseprite", "exojs"])
def test_a_rules_pivot_and_borders_are_a_slice(game, format):
    hitbox = slice_("hitbox", key(0, (1, 2, 3, 4), pivot=(2, 3)))
    game.write("art/hero.aseprite", animation(walker(2), hitbox))
    game.write("art/plain.aseprite", animation(walker(2), hitbox))
    for number in range(3):
        game.draw(f"box_{number}", noise(number, 5, 8))

    def slices(feet):
        rules = f"""sprite = [
            {{ match = "hero", pivot = {feet} }},
            {{ match = "box_[12]", nine_slice = [1, 2, 3, 4], pivot = [0.5, 0] }},
        ]"""
        game.configure(f'{ATLAS}formats = "{format}"\nscales = [1, 2]\n{rules}')
        assert not game.doit().warnings
        names = ("a/hero", "a/plain", "a/box", "a@2x/box")
        return [ExoSheet(game.out / f"{name}.{format}.json").meta["slices"] for name in names]

    def rect(*numbers):
        return dict(zip("xywh", numbers, strict=False))

    slices([0, 0])
    hero, plain, (box,), (doubled,) = slices([1, 1])
    feet = {"frame": 0, "bounds": rect(0, 0, 17, 7), "pivot": rect(17, 7)}
    assert hero == [{"name": "packrat", "keys": [feet]}, *plain]
    assert box["keys"] == [
        {"frame": 0, "bounds": rect(0, 0, 5, 8)},
        {"frame": 1, "bounds": rect(0, 0, 5, 8), "center": rect(1, 2, 1, 2), "pivot": rect(3, 0)},
    ]
    assert doubled["keys"][1]["center"] == rect(2, 4, 2, 4)
    assert "box" in ExoSheet(game.out / f"a/box.{format}.json").clips
    game.assert_equals_clean_build()


def test_exojs_links_to_its_page_by_url(game):
    game.write("art/stage #2/s.ase", animation(walker(2)))
    game.configure('[atlas.a]\neach = "art/*"\nformats = ["exojs", "aseprite"]')
    game.doit()
    for kind, link in (("exojs", "../stage%20%232.png"), ("aseprite", "../stage #2.png")):
        sheet = json.loads((game.out / f"a/stage #2/s.{kind}.json").read_bytes())
        assert sheet["meta"]["image"] == link
