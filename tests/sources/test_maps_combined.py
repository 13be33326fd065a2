"""`maps` together with layer choices, rules, nine-patches and layout locks."""

import numpy as np
import pytest
from support import aseprite_files as ase
from support.game import ATLAS, flat, margin, noise, restored, rgba

FILE = ATLAS + 'maps = { normal = "{name}_n" }\n'
LAYER = ATLAS + 'maps = { normal = { layer = "_normals" } }\n'
PAINT, NORMALS, GUIDE = (noise(seed, 4, 4) for seed in (1, 2, 3))


def normals_of(game, name):
    return restored(rgba(game.out / "a.normal.png"), game.read().records[name])


def save(game, name, *chunks):
    game.write(f"art/{name}.aseprite", ase.sprite(ase.frame(*chunks), size=(4, 4)))


def test_an_excluded_layer_stays_out_of_a_map_file(game):
    game.draw("s", PAINT)
    save(game, "s_n", ase.layer("n"), ase.layer("guide"), ase.cel(0, NORMALS), ase.cel(1, GUIDE))
    for line, due in (("", GUIDE), ('exclude_layers = "guide"', NORMALS)):
        game.configure(FILE + line)
        game.doit()
        assert np.array_equal(normals_of(game, "s"), due)


def test_an_excluded_layer_stays_out_of_a_map_group_whose_own_name_is_excluded(game):
    inside = ase.layer("n", level=1), ase.layer("_guide", level=1)
    cels = ase.cel(0, PAINT), ase.cel(2, NORMALS), ase.cel(3, GUIDE)
    save(game, "s", ase.layer("paint"), ase.group("_normals"), *inside, *cels)
    game.configure(LAYER + 'exclude_layers = "_*"')
    game.doit()
    assert np.array_equal(normals_of(game, "s"), NORMALS)


def test_a_map_layer_that_is_not_painted_yet_is_flat(game):
    save(game, "s", ase.layer("paint"), ase.layer("_normals"), ase.cel(0, PAINT))
    game.configure(LAYER)
    game.doit()
    assert (normals_of(game, "s") == (128, 128, 255, 255)).all()


def test_a_map_that_stops_being_a_nine_patch_is_read_again(game):
    patch = margin(PAINT, 1, 1, 1, 1)
    patch[0, 2] = patch[2, 0] = 0, 0, 0, 255
    game.draw("s.9.png", patch)
    file = game.draw("s_n.9.png", patch)
    game.configure(FILE)
    game.doit()
    file.rename(game.art / "s_n.png")
    assert "6x6, but its sprite is 4x4" in game.doit(fails=True).output


@pytest.mark.parametrize(("repainted", "other"), ["pq", "qp"])
def test_of_two_that_shared_a_place_the_repainted_one_moves(game, repainted, other):
    for name in "pq":
        game.draw(name, PAINT)
        game.draw(f"{name}_n", NORMALS)
    game.configure(FILE + "stable = true")
    game.doit()
    before = game.read().records[other]["frame"]
    game.draw(repainted, GUIDE)
    game.doit()
    assert game.read().records[other]["frame"] == before
    game.assert_equals_clean_build()


def test_a_rule_for_only_maps_is_an_error(game):
    game.draw("s", flat((1, 2, 3, 255)))
    game.draw("s_n", NORMALS)
    game.configure(FILE + '[[atlas.a.sprite]]\nmatch = "s_n"\nsource_scale = 2')
    assert "matches only maps" in game.doit(fails=True).output
