"""The frames that animations play, as the editor and browsers play them."""

import json

import pytest
from PIL import Image
from support.aseprite_files import animation, tag, tags
from support.game import noise

FORWARD, REVERSE, PONG, BACK_PONG = "forward", "reverse", "pingpong", "pingpong_reverse"


def draw_tags(game, *marks, name="s"):
    """Each mark is a name, a first and a last frame, a direction and a repeat count."""
    images = [noise(n, 2, 2) for n in range(1 + max(1, *(mark[2] for mark in marks)))]
    chunk = tags(*(tag(*mark[:4], repeat=mark[4]) for mark in marks))
    game.write(f"art/{name}.aseprite", animation(images, chunk))


def animations(game, **settings):
    """Each animation's frames by name, and its count of plays."""
    game.set(formats=["pixi", *settings.pop("formats", [])], **settings)
    game.doit()
    sheet = json.loads((game.out / "a.pixi.json").read_bytes())
    return {k: (names, sheet["timing"][k]["repeat"]) for k, names in sheet["animations"].items()}


def digits(names, repeat):
    return "".join(name[-1] for name in names) * (repeat or 1) + ("" if repeat else "...")


SEQUENCES = {  # what the first tag plays
    "012": [(0, 2, PONG, 1)],
    "01210": [(0, 2, PONG, 2)],
    "2101210": [(0, 2, BACK_PONG, 3)],
    "0121...": [(0, 2, PONG, 0)],
    "000": [(0, 0, PONG, 3)],
    "01212123...": [(0, 3, FORWARD, 0), (1, 2, FORWARD, 3)],
    "123432345123432345": [(1, 5, FORWARD, 2), (2, 4, PONG, 3)],
    "0321321321" "4" "1231231230": [(0, 4, PONG, 2), (1, 3, REVERSE, 3)],
    "0" "32123" "4" "12321" "0" "32123" "4": [(0, 4, PONG, 3), (1, 3, BACK_PONG, 2)],
    "3454321" * 2: [(1, 5, REVERSE, 2), (3, 5, BACK_PONG, 2)],
    # An endless inner tag plays once, or once each way.
    "0213...": [(0, 3, FORWARD, 0), (1, 2, REVERSE, 0)],
    "0123214": [(0, 4, FORWARD, 1), (1, 3, PONG, 0)],
    "0112": [(0, 2, FORWARD, 1), (1, 1, PONG, 0)],
    # An inner tag at the turn plays once, unless it only marks its frames.
    "54345" "212" "34543": [(1, 5, BACK_PONG, 2), (3, 5, PONG, 2)],
    "01234321...": [(0, 4, PONG, 0), (0, 1, FORWARD, 0), (3, 4, FORWARD, 1)],
    # Inner tags that overlap play in turn, and one that reaches outside plays no part.
    "0" "123123" "432432" "34543" "6": [
        *((0, 6, FORWARD, 1), (1, 3, FORWARD, 2), (2, 4, REVERSE, 2), (3, 5, PONG, 2))
    ],
    "123123": [(1, 3, FORWARD, 2), (2, 4, REVERSE, 2), (0, 1, FORWARD, 5)],
    "0" "1223" "1223" "4": [(0, 4, FORWARD, 1), (1, 3, FORWARD, 2), (2, 2, FORWARD, 2)],
    # Over the same frames, the later is inside the first only if it repeats them.
    "123212321" * 2: [(1, 3, FORWARD, 2), (1, 3, PONG, 4)],
    "0123": [(0, 3, FORWARD, 1), (0, 3, REVERSE, 1)],
}  # fmt: skip


def test_tags_play_what_the_editor_plays(game):
    for n, marks in enumerate(SEQUENCES.values()):
        draw_tags(game, *((f"t{k}", *mark) for k, mark in enumerate(marks)), name=f"s{n}x")
    found = animations(game)
    assert [digits(*found[f"s{n}x/t0"]) for n in range(len(SEQUENCES))] == list(SEQUENCES)


def test_tags_name_their_own_cycle_whatever_they_play(game):
    draw_tags(game, ("nod", 0, 2, PONG, 2), ("hold", 1, 1, FORWARD, 2))
    found = animations(game, frame_names="tag", formats=["json-array", "godot", "aseprite"])
    assert game.read().names == ["s/hold_0000", *(f"s/nod_000{n}" for n in range(4))]
    cels = [digits([name], 1) for name in found["s/nod"][0]]
    assert ("".join(cels), found["s/nod"][1]) == ("0112110", 1)
    assert not list(game.out.glob("a/s/*.tres"))  # No frame is left over as a still.
    nod, _ = json.loads((game.out / "a/s.aseprite.json").read_bytes())["meta"]["frameTags"]
    assert (nod["direction"], nod["repeat"]) == (PONG, "2")


@pytest.mark.parametrize("format", ["libgdx", "starling"])
def test_engines_that_play_by_index_get_a_name_for_each_frame_played(game, format):
    draw_tags(game, ("nod", 0, 2, PONG, 2), ("hold", 1, 1, FORWARD, 2))
    cels = game.bake()
    named = game.bake(frame_names="tag", formats=["json-array", format])
    shown = [named[name].tobytes() for name in named.names if "nod" in name]
    assert shown == [cels[f"s_000{n}"].tobytes() for n in "0112110"]


def test_a_repeating_tag_does_not_change_several_others_over_its_frames(game):
    draw_tags(
        game, ("open", 0, 2, FORWARD, 1), ("close", 0, 2, REVERSE, 1), ("rattle", 0, 2, PONG, 4)
    )
    found = animations(game)
    assert [digits(*found[f"s/{name}"]) for name in ("open", "close")] == ["012", "210"]


def test_one_of_two_tags_of_one_name_can_be_excluded(game):
    spans = [("stand", 0, 1), ("idle", 0, 0), ("sit", 2, 3), ("idle", 2, 2)]
    draw_tags(game, *((*span, FORWARD, 0) for span in spans))
    found = animations(game, exclude_tags="sit/idle")
    assert {name: digits(names, 1) for name, (names, _) in found.items() if "idle" in name} == {
        "s/idle": "0"
    }


def test_tags_of_one_name_are_told_apart_by_the_tags_around_them(game):
    spans = [("stand", 0, 1), ("idle", 0, 0), ("idle", 2, 3), ("sit", 2, 3), ("idle", 4, 4)]
    draw_tags(game, *((*span, FORWARD, 0) for span in [*spans, ("blink", 1, 1)]))
    found = animations(game, formats=["aseprite", "exojs"])
    paths = {"stand": "01", "stand/idle": "0", "blink": "1", "sit/idle": "23", "sit": "23"}
    paths["idle"] = "4"
    assert {k: digits(names, 1) for k, (names, _) in found.items()} == {
        f"s/{path}": frames for path, frames in paths.items()
    }
    own = [path.rpartition("/")[2] for path in paths]
    for kind, due in (("aseprite", own), ("exojs", list(paths))):
        meta = json.loads((game.out / f"a/s.{kind}.json").read_bytes())["meta"]
        assert [item["name"] for item in meta["frameTags"]] == due
    assert animations(game, frame_names="tag")["s/stand/idle"] == (["s/stand/idle_0000"], 0)


@pytest.mark.parametrize("direction", [FORWARD, PONG])
def test_repeats_past_the_limit_are_one_error(game, direction):
    for name in ("s", "t"):
        draw_tags(game, *((f"t{n}", n, 9 - n, direction, 65535) for n in range(4)), name=name)
    (error,) = game.doit(fails=True).errors
    assert "art/s.aseprite: with its repeats written out" in error
    assert "over the limit of 1,000,000 frames played" in error


LOOPS = {  # a file's name, and the count that it stores and its plays
    "once.gif": (None, 1),
    "twice.gif": (1, 2),
    "ever.gif": (0, 0),
    "most.gif": (65535, 0),
    "a_once.png": (1, 1),
    "a_thrice.png": (3, 3),
    "a_ever.png": (0, 0),
    "w_twice.webp": (2, 2),
    "w_ever.webp": (0, 0),
    "pages.tiff": (None, 0),
}


def draw_loops(game):
    first, *more = (Image.fromarray(noise(n, 4, 4)) for n in range(2))
    for name, (loop, _) in LOOPS.items():
        options = {} if loop is None else {"loop": loop}
        game.draw(name, first, save_all=True, append_images=more, duration=50, **options)


def test_animated_images_keep_their_loop_counts(game):
    draw_loops(game)
    game.draw("sheet.gif", noise(1, 8, 4))
    due = {name.partition(".")[0]: plays for name, (_, plays) in LOOPS.items()}
    for border in (0, 1):  # and then from the cache
        game.set(formats=["pixi", "aseprite"], border=border)
        rule = '[[atlas.a.sprite]]\nmatch = "sheet"\ngrid = 4\n'
        game.configure((game.root / "packrat.toml").read_text() + rule)
        game.doit()
        timing = json.loads((game.out / "a.pixi.json").read_bytes())["timing"]
        assert {name: item["repeat"] for name, item in timing.items()} == due | {"sheet": 0}
    (whole,) = json.loads((game.out / "a/twice.aseprite.json").read_bytes())["meta"]["frameTags"]
    assert whole["repeat"] == "2"


def test_chromium_counts_the_same_plays(game, browser):
    draw_loops(game)
    page = browser.open(browser.serve(game.art))
    count = """async (name) => {
        const data = await (await fetch(name)).arrayBuffer();
        const decoder = new ImageDecoder({ data, type: `image/${name.split('.')[1]}` });
        await decoder.tracks.ready;
        await decoder.decode({ frameIndex: 1 });
        const repeats = decoder.tracks.selectedTrack.repetitionCount;
        return repeats < 65535 ? repeats + 1 : 0;
    }"""
    due = {name: plays for name, (_, plays) in LOOPS.items() if not name.endswith(".tiff")}
    assert {name: page.evaluate(count, name) for name in due} == due


def test_numbers_in_brackets_or_before_a_scale_make_runs(game):
    runs = {
        "walk": ["walk (1)", "walk (2)", "walk (10)"],
        "hop": ["hop_1", "hop_2"],
        "hop@2x": ["hop_1@2x", "hop_2@2x"],
        "hop@0.5x": ["hop(1)@0.5x", "hop(2)@0.5x"],
    }
    alone = ["hop (1)", "hop (2)", "icon@2x", "icon@3x", "hero", "hero (1)"]
    for n, name in enumerate([*alone, *(name for run in runs.values() for name in run)]):
        game.draw(f"{name}.png", noise(n, 2, 2))
    assert animations(game) == {stem: (names, 0) for stem, names in runs.items()}


def test_a_suffix_is_an_index_as_it_stands(game):
    whole = ["gem", "gem-2", "gem-3", "shot_20240101123456", "tile/1", "tile/2"]
    for n, name in enumerate([*whole, "digit_1", "digit_02", "digit_5", "lone", "lone_7"]):
        game.draw(name, noise(n, 2, 2))
    digit = ["digit_0001", "digit_0002", "digit_0005"]
    assert animations(game, numbered="suffix", formats=["json-array"]) == {"digit": (digit, 0)}
    assert set(game.read().names) == {*whole, *digit, "lone", "lone_0007"}
    game.set(numbered="suffix", formats="aseprite")
    game.doit()
    assert {"a/lone.aseprite.json", "a/lone_0007.aseprite.json"} <= game.outputs().keys()
    game.draw("digit_01", noise(1))
    assert "are both number 1 of one sequence" in game.doit(fails=True).errors[0]
