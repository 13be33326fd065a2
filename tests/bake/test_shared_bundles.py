"""The keys `bundle` and `asset_names`."""

import json

from support.game import noise

CONFIG = """bundles = "pixi"
[defaults]
formats = "pixi"
bundle = "home"
[atlas.a]
sources = "art/a"
asset_names = ["ui/a", "first"]
[atlas.b]
sources = "art/b"
"""


def bake(game, config, *tasks, **options):
    game.draw("a/x", noise(0))
    game.draw("b/y", noise(1))
    game.configure(config)
    return game.doit(*tasks, **options)


def listed(game):
    bundles = json.loads((game.out / "bundles.json").read_bytes())["bundles"]
    return {b["name"]: [(a["alias"], a["src"][0]["src"]) for a in b["assets"]] for b in bundles}


def test_atlases_share_a_bundle_and_can_leave_it(game):
    bake(game, CONFIG)
    first = (["ui/a", "first"], "a.pixi.json")
    assert listed(game) == {"home": [first, ("b", "b.pixi.json")]}
    assert bake(game, CONFIG + "bundle = false\n").outcomes["a"] == "up-to-date"
    assert listed(game) == {"home": [first]}
    game.assert_equals_clean_build()


def test_an_atlas_that_a_run_skips_keeps_its_files(game):
    bake(game, CONFIG)
    bake(
        game,
        CONFIG.replace('bundle = "home"', 'bundle = "home"\nimage = ["png", "webp"]'),
        "atlas:b",
    )
    assert listed(game)["home"] == [(["ui/a", "first"], "a.pixi.json"), ("b", "b.png.pixi.json")]


def test_two_atlases_cannot_share_a_name(game):
    (error,) = bake(game, CONFIG + 'asset_names = "first"\n', fails=True).errors
    assert "both `a` and `b` as `first`" in error
