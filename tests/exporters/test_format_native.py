"""What the formats of native engines have in common: refusals, `each`, and `packrat check`."""

import sys

import pytest
from support import scene
from support.aseprite_files import animation, tag, tags
from support.game import ATLAS, margin, noise

from packrat_tasks.cli import main
from packrat_tasks.exporters import exporter

ENUM = '{ format = "c", enum = true }'
ALL = ["cocos2d", "godot", "libgdx", "lua", "starling"]
EVERY = ", ".join([*map('"{}"'.format, ALL), ENUM])


def draw_tags(game, *names):
    played = tags(*(tag(name, 0, 1) for name in names))
    game.write("art/rat.aseprite", animation([noise(1), noise(2)], played))


@pytest.fixture
def check(game, monkeypatch, capsys):
    """Gives what `packrat check` lists, without the cost of a process."""
    monkeypatch.chdir(game.root)
    monkeypatch.syspath_prepend(game.root)

    def run():
        assert main(["check"]) == 1
        return [line[2:] for line in capsys.readouterr().out.splitlines() if line.startswith("  ")]

    yield run
    sys.modules.pop("dodo", None)


@pytest.mark.parametrize("formats", ['"cocos2d"', '"godot"', '"lua"', ENUM])
def test_animations_with_one_name_are_refused(game, formats):
    draw_tags(game, "walk", "bite", "bite")
    for n in (1, 2):
        game.draw(f"rat/walk_{n}", noise(n))
    within, between = sorted(scene.bake(game, formats, fails=True).errors, key=lambda e: "png" in e)
    assert "art/rat.aseprite: two of its names give" in within
    assert "art/rat.aseprite" in between
    assert "art/rat/walk_1.png" in between


@pytest.mark.parametrize(
    ("formats", "first", "second", "shared"),
    [
        (ENUM, "a-b.png", "a_b.png", "SPRITE_A_B"),
        ('"godot"', "Hero.png", "hero.bmp", "hero.tres"),
    ],
)
def test_names_that_become_one_are_refused(game, formats, first, second, shared):
    for name in (first, second):
        game.draw(name, noise(1))
    (error,) = scene.bake(game, formats, fails=True).errors
    assert all(part in error for part in (f"art/{first}", f"art/{second}", f"`{shared}`"))


@pytest.mark.parametrize(
    ("formats", "settings", "name"),
    [
        ('"starling"', 'frame_names = "tag"', "bell\a"),
        ('"cocos2d"', "", "\uffff"),
        ('"godot"', "", "nul\0"),
        ('{ format = "c", tables = true }', "", "nul\0"),
    ],
)
def test_a_name_that_cannot_be_held_is_refused(game, formats, settings, name):
    draw_tags(game, name)
    (error,) = scene.bake(game, formats, settings, fails=True).errors
    assert error.startswith("error: art/rat.aseprite: the name 'rat/")
    assert not game.outputs()


@pytest.mark.parametrize(("formats", "name"), [('"libgdx"', "ab:c"), (ENUM, "a??!")])
def test_an_atlas_name_that_cannot_be_held_is_refused(game, formats, name):
    draw_tags(game)
    (error,) = scene.bake(game, formats, "number_pages = true", name=name, fails=True).errors
    assert "Rename the atlas" in error


@pytest.mark.parametrize(
    ("name", "setting"), [("godot", "rotate = true"), ("starling", 'alpha = "premultiply"')]
)
def test_a_setting_against_a_limit_is_refused(game, name, setting):
    draw_tags(game)
    (error,) = scene.bake(game, f'"{name}"', setting, fails=True).errors
    assert f"{setting}, which readers of {name} cannot draw" in error


@pytest.mark.parametrize(
    ("formats", "written"),
    [
        ('"cocos2d"', "<key>anchor</key><string>{-0.25,0.9}</string>"),
        ('"godot"', "metadata/pivot = Vector2(-2.5, 0.7)"),
        ('{ format = "libgdx", extras = true }', "pivot: -2, 6"),
        ('"lua"', "pivot_x = -2.5, pivot_y = 0.7, nine_slice = {left = 0, top = 1, right = 2,"),
        ('"starling"', 'pivotX="-2.5" pivotY="0.7"'),
        (ENUM, "-2.5f, 0.7f, {0, 1, 2, 3}"),
    ],
)
def test_a_rule_may_put_a_pivot_between_pixels_and_outside(game, formats, written):
    game.draw("s", noise(1, 10, 7))
    rule = 'sprite = [{ match = "s", pivot = [-0.25, 0.1], nine_slice = [0, 1, 2, 3] }]'
    scene.bake(game, formats, rule)
    assert written.encode() in b"".join(game.outputs().values())


def test_an_empty_atlas_keeps_the_files_that_cover_all_pages(game):
    scene.bake(game, EVERY, "allow_empty = true")
    endings = {path.removeprefix("sprites.") for path in game.outputs()}
    assert endings == {"anims.plist", "atlas", "h", "lua", "manifest.json", "tres"}


def test_each_atlas_follows_its_art(game):
    for name in ("cave/rock", "cave/moss/wet", "wood/tree"):
        game.draw(name, noise(len(name)))
    game.configure(f'[atlas.levels]\neach = "art/*"\nformats = [{EVERY}]\n')
    game.doit()
    assert b'path="../../cave.png"' in game.outputs()["levels/cave/moss/wet.tres"]
    (game.art / "cave/moss/wet.png").unlink()
    game.draw("wood/tree", noise(1))
    assert game.doit()["levels/wood"]["written"] == ["levels/wood.png", "levels/wood.manifest.json"]
    game.assert_equals_clean_build()


@pytest.mark.parametrize("name", ALL)
def test_check_names_the_sprites_that_differ(game, check, name):
    """The wide sprite only moves, which shows that its turn is undone in the right direction."""
    game.draw("a&\u00e9", margin(noise(2, 8, 16), left=1))
    game.draw("wide", noise(1, 24, 8))
    game.draw("kept", noise(3, 8, 30))
    scene.bake(game, f'"{name}"')
    game.draw("a&\u00e9", margin(noise(2, 8, 16), right=1))
    scene.configure(
        game, f'"{name}"', "" if name == "godot" else "rotate = true\nmax_size = [8, 99]"
    )
    told = [line for line in check() if not line.startswith(("stale", "moved"))]
    assert told == ["changed a&\u00e9"]

    for path in game.out.rglob(f"*{exporter(name).suffix}"):
        path.write_bytes(path.read_bytes()[:99])
    assert {line.split()[0] for line in check()} == {"stale"}


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (["n" * 238], 'formats = "godot"\nhashed_names = true'),
        (["n" * 246], 'formats = "godot"\nimage = ["png", "webp"]'),
        (["hero", "Hero.tres/arm"], 'formats = "godot"'),
        (["run", "run_1", "run_2"], 'formats = ["godot", { format = "exojs", suffix = ".tres" }]'),
    ],
    ids=["hash", "image type", "folder", "two formats"],
)
def test_a_file_that_could_not_be_written_is_refused_beforehand(game, names, settings):
    for name in names:
        game.draw(f"{name}.png", noise(1))
    game.configure(ATLAS + settings)
    (error,) = game.doit(fails=True).errors
    assert all(f"art/{name}.png" in error for name in names[:2])
    assert not game.outputs()
