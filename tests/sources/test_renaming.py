"""`keep_folder` and `rename`."""

import json

import pytest
from support import aseprite_files as ase
from support.game import ATLAS, margin, noise


def layered(*names):
    layers = [ase.layer(name) for name in names]
    cels = [ase.cel(number, noise(number, 4, 4)) for number in range(len(names))]
    return ase.sprite(ase.frame(*layers, *cels), size=(4, 4))


@pytest.mark.parametrize(
    ("sources", "name"),
    [
        ("art/ui", "ui/in/ok"),
        ("art/ui/*/*.png", "ui/in/ok"),
        ("art/ui/in/ok.png", "ok"),
        (".", "art/ui/in/ok"),
    ],
)
def test_keep_folder(game, sources, name):
    game.draw("ui/in/ok", noise(1))
    game.configure(f'[atlas.a]\nsources = "{sources}"\nkeep_folder = true')
    game.doit()
    assert game.read().names == [name]


def test_renaming_follows_the_rules_and_reaches_split_layers(game):
    game.draw("pieces/frog", noise(1))
    game.write("art/gate.aseprite", layered("Layer 1", "Layer 2"))
    rename = r"""rename = [["^pieces/", "piece-"], ['/Layer (\d)$', '-\1x']]"""
    rule = '[[atlas.a.sprite]]\nmatch = "pieces/*"\npivot = [0.5, 1]'
    game.configure(f"{ATLAS}split_layers = true\n{rename}\n{rule}")
    game.doit()
    baked = game.read()
    assert baked.names == ["gate-1x", "gate-2x", "piece-frog"]
    assert baked.records["piece-frog"]["pivot"] == {"x": 0.5, "y": 1}
    game.draw("pieces/frog", noise(2))
    game.doit()
    game.assert_equals_clean_build()


def test_renaming_may_take_a_kept_extension_off(game):
    for number, name in enumerate(["idle", "v1.2/walk_1", "v1.2/walk_2", "fly_1", "fly_2"]):
        game.draw(name, noise(number))
    rename = r"""rename = ['(idle|walk_.)\.png', '\1']"""
    listed = 'animations.rest = ["idle", "v1.2/walk_2", "fly_1"]'
    game.configure(f'{ATLAS}formats = "pixi"\nkeep_extension = true\n{rename}\n{listed}')
    game.doit()
    assert json.loads((game.out / "a.pixi.json").read_bytes())["animations"] == {
        "fly": ["fly_1.png", "fly_2.png"],
        "rest": ["idle", "v1.2/walk_2", "fly_1.png"],
        "v1.2/walk": ["v1.2/walk_1", "v1.2/walk_2"],
    }


def test_a_sequence_that_renaming_makes_shares_its_trim(game):
    game.draw("1-walk", margin(noise(1, 4, 4), left=2))
    game.draw("2-walk", margin(noise(2, 4, 4), right=2))
    baked = game.bake(trim="shared", rename=[[r"(\d)-(.*)", r"\2_\1"]])
    assert {name: r["frame"]["w"] for name, r in baked.records.items()} == {
        "walk_1": 6,
        "walk_2": 6,
    }


@pytest.mark.parametrize(
    ("rename", "words"),
    [
        ([["[pq]$", "x"]], "both give a frame named `x`"),
        ([["/.*", ""]], "as it does another of its layers"),
        ([["^p$", ""]], "turns `p` into nothing"),
        ([["(", ""]], "missing )"),
        ([["p", r"\1"]], "invalid group"),
        ([["(p)", "$1"]], "not as $1"),
        ([["[[:digit:]]", ""]], "nested set"),
        (["p"], "pairs of a regular expression"),
    ],
)
def test_a_renaming_that_would_lose_a_frame_is_an_error(game, rename, words):
    game.draw("p", noise(1))
    game.draw("q", noise(2))
    game.write("art/gate.aseprite", layered("one", "two"))
    game.set(split_layers=True, rename=rename)
    (error,) = game.doit(fails=True).errors
    assert words in error
