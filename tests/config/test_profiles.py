"""Profiles, and `variants`."""

import json

import numpy as np
import pytest
from support.game import ATLAS, noise
from support.watching import NEEDS_POSIX

RELEASE = '[profile.release]\nscales = [1, 2]\nimage = "webp-lossless"\n'
OWN_OUTPUT = f'{ATLAS}stable = true\n{RELEASE}output = "dist"\n'


@pytest.fixture
def game(game):
    game.draw("s", noise(1, 15, 15))
    return game


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_profile_wins_and_its_atlas_tables_win_over_it(game):
    game.draw("draft", noise(2))
    game.configure(
        f'[defaults]\nborder = 1\n{ATLAS}border = 2\nexclude = "draft*"\n'
        '[atlas.b]\nsources = "art/s.png"\n'
        '[profile.p]\nborder = 3\nexclude = "old"\n[profile.p.atlas.b]\nborder = 4\n'
    )
    game.doit("profile=p")
    assert [game.read(name).sizes for name in "ab"] == [[(21, 21)], [(23, 23)]]


def test_switching_back_and_forth_restores_from_the_cache(game):
    game.configure(f"{ATLAS}stable = true\n{RELEASE}")
    game.doit()
    plain = game.outputs()
    game.doit("profile=release")
    release = game.outputs()
    assert "a@2x.webp" in release
    assert (game.doit().outcomes, game.outputs()) == ({"a": "restored"}, plain)
    assert game.doit(PACKRAT_PROFILE="release").outcomes == {"a": "restored"}
    assert game.outputs() == release
    game.packrat("check", "--profile", "release")
    game.packrat("check", fails=True)


def test_profiles_with_their_own_output_leave_each_other_alone_until_one_goes(game):
    game.configure(OWN_OUTPUT)
    game.doit()
    game.doit("profile=release")
    outputs = game.outputs(), files_in(game.root / "dist")
    assert game.doit().outcomes == game.doit("profile=release").outcomes == {"a": "up-to-date"}
    assert (game.outputs(), files_in(game.root / "dist")) == outputs
    game.set(stable=True)
    game.doit()
    assert files_in(game.root / "dist") == {}


@NEEDS_POSIX
def test_a_profile_with_its_own_output_does_not_disturb_a_watcher(game, watch):
    game.configure(OWN_OUTPUT)
    watcher = watch(game)
    game.shell("profile=release")
    release = files_in(game.root / "dist")
    game.draw("s", noise(3, 15, 15))
    watcher.until_baked("s", noise(3, 15, 15))
    assert len(watcher.until(lambda: watcher.bakes[1:])) == 1
    assert "warning" not in watcher.output
    assert files_in(game.root / "dist") == release


@NEEDS_POSIX
def test_the_watcher_takes_a_profile(game, watch):
    game.configure(OWN_OUTPUT)
    watch(game, "--profile", "release")
    assert "a@2x.webp" in files_in(game.root / "dist")


def test_a_profile_in_python(game):
    game.write(
        "dodo.py",
        "from packrat_tasks import *\n"
        "profiles = {'p': {'atlas': {'a': {'variants': [{'name': '-x'}]}}}}\n"
        "task_atlas = atlas_tasks(Project(Atlas('a', 'art'), profiles=profiles))\n",
    )
    game.doit("profile=p")
    assert "a-x.png" in game.outputs()


@pytest.mark.parametrize(
    ("keys", "arguments", "words"),
    [
        (RELEASE, ["profile=relase"], "no profile `relase`. Perhaps you meant `release`"),
        ("", ["profile=release"], "Add the table [profile.release]"),
        ("[profile.p]\npading = 1", [], "unknown key `profile.p.pading`"),
        ("[profile.p.atlas.b]\npadding = 1", [], "`profile.p.atlas.b` names no atlas"),
        ('[profile."../p"]', [], "cannot name a profile"),
        ("variants = [{ scale = 1 }, {}]", [], "have the same name"),
        ("variants = [0.5]", [], "a list of up to"),
        ('variants = [{ formats = "c" }]', [], "out of `variants`"),
        ("variants = [{}]\nscales = [1]", [], "both `scales` and `variants`"),
        ('formats = "phaser"\nvariants = [{ rotate = true }]', [], "cannot draw"),
    ],
)
def test_mistakes(game, keys, arguments, words):
    game.configure(ATLAS + keys)
    (error,) = game.doit(*arguments, fails=True).errors
    assert words in error


def test_each_variant_has_its_own_name_limits_and_image(game):
    game.draw("t", noise(2))
    game.configure(
        f'{ATLAS}page_name = "{{variant}}{{atlas}}{{n}}"\nvariants = [\n'
        '{ name = "hd/", max_size = 16, stable = true },\n'
        '{ name = "web p/", image = "webp", stable = true },\n'
        '{ scale = 0.5, name = "sd/", hashed_names = true, budget = { pages = 1 } }]'
    )
    game.doit()
    pages = {path.split(".")[0] + path[-4:] for path in game.outputs() if "json" not in path}
    assert pages == {"hd/a0.png", "hd/a1.png", "web p/a0webp", "sd/a0.png"}
    for seed, size in [(3, 16), (4, 16), (5, 12)]:
        game.draw("t", noise(seed, size, size))
        game.doit()
        game.assert_equals_clean_build()
    editions = json.loads(game.packrat("report", "--json").output)["atlases"][0]["editions"]
    assert [edition["over"] for edition in editions] == [[], [], []]


def test_a_profile_wins_over_a_variants_keys(game):
    game.configure(f'{ATLAS}variants = [{{ image = "png8" }}]\n[profile.p]\nimage = "webp"')
    game.doit("profile=p")
    assert "a.webp" in game.outputs()


def test_a_variant_has_its_own_budget(game):
    game.configure(ATLAS + 'variants = [{}, { name = "-sd", budget = { bytes = 10 } }]')
    assert "`a-sd` is over its budget" in game.doit(fails=True).errors[0]


def test_odd_sizes_agree_between_variants(game):
    rule = '[[atlas.a.sprite]]\nmatch = "s"\npivot = [1, 1]'
    game.configure(f"{ATLAS}variants = [{{ scale = 1 }}, {{ scale = 0.5 }}]\n{rule}")
    game.doit()
    full, half = game.read(), game.read("a@0.5x")
    assert (full["s"].shape, half["s"].shape) == ((16, 16, 4), (8, 8, 4))
    assert np.array_equal(full["s"][:15, :15], noise(1, 15, 15))
    assert not full["s"][15].any()
    assert half["s"][..., 3].min() == 255
    assert full.records["s"]["pivot"] == half.records["s"]["pivot"] == {"x": 15 / 16, "y": 15 / 16}
