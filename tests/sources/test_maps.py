"""`maps`: companion pages on the sprites' own layout."""

import numpy as np
import pytest
from support import aseprite_files as ase
from support.game import ATLAS, flat, margin, noise, restored, rgba

FLAT = (128, 128, 255, 255)
NORMAL = 'maps = { normal = "{name}_n" }\n'


def map_of(game, name, kind="normal", atlas="a"):
    return restored(rgba(game.out / f"{atlas}.{kind}.png"), game.read(atlas).records[name])


@pytest.mark.parametrize("alpha", ["auto", "premultiply", "bleed", "clear"])
def test_a_map_is_trimmed_and_turned_with_its_sprite_and_stays_exact(game, alpha):
    game.draw("tall", margin(noise(1, 4, 70), left=2))
    game.draw("tall_n", noise(2, 6, 70))
    game.draw("wide", noise(3, 70, 4))
    game.configure(f'{ATLAS}{NORMAL}rotate = true\nextrude = 1\nalpha = "{alpha}"')
    game.doit()
    baked = game.read()
    assert baked.names == ["tall", "wide"]
    assert any(record["rotated"] for record in baked.records.values())
    assert np.array_equal(map_of(game, "tall")[:, 2:], noise(2, 6, 70)[:, 2:])
    assert (map_of(game, "wide") == FLAT).all()
    assert rgba(game.out / "a.normal.png")[..., 3].min() == 255


def test_maps_are_incremental_and_keep_equal_colours_apart(game):
    for name, seed in [("p", 1), ("q", 1), ("p_n", 2), ("q_n", 2)]:
        game.draw(name, noise(seed))
    game.configure(f'{ATLAS}{NORMAL}stable = true\nimage = ["png", "webp"]')
    game.doit()
    for name, seed in [("q_n", 3), ("q", 4), ("q_n", 5), ("p_n", 6)]:
        game.draw(name, noise(seed))
        written = game.doit()["a"]["written"]
        game.assert_equals_clean_build()
    assert written == ["a.normal.png", "a.manifest.json"]
    (game.art / "p").with_suffix(".png").unlink()
    game.doit()
    game.assert_equals_clean_build()


def test_a_layer_is_a_map_and_no_colour(game):
    layers = ase.layer("paint"), ase.layer("normals")
    cels = ase.cel(0, noise(1, 4, 4)), ase.cel(1, noise(2, 4, 4))
    game.write("art/s.aseprite", ase.sprite(ase.frame(*layers, *cels), size=(4, 4)))
    game.draw("plain", noise(3))
    game.configure(ATLAS + 'maps = { normal = { layer = "normals" } }')
    assert not game.doit().warnings
    assert np.array_equal(game.read()["s"], noise(1, 4, 4))
    assert np.array_equal(map_of(game, "s"), noise(2, 4, 4))


def test_scaled_normals_have_unit_length_and_ignore_hidden_pixels(game):
    colours, normals = noise(1, 4, 2), flat((218, 128, 218, 255), 4, 2)
    normals[:, 1] = 38, 128, 218, 255
    colours[:, 3], normals[:, 3] = 0, (0, 0, 0, 255)
    game.draw("s", colours)
    game.draw("s_n", normals)
    game.configure(f"{ATLAS}{NORMAL}scales = 0.5")
    game.doit()
    assert map_of(game, "s", atlas="a@0.5x").tolist() == [[[*FLAT], [218, 128, 218, 255]]]


def test_a_grid_cuts_the_map_and_a_glow_fades_to_black(game):
    game.draw("x/base", noise(1, 8, 4))
    glow = flat((200, 100, 0, 255), 8, 4)
    glow[:, 4:, 3] = 0
    game.draw("x/glow", glow)
    rule = '[[atlas.a.sprite]]\nmatch = "x/base"\ngrid = 4'
    game.configure(f'{ATLAS}maps = {{ glow = "{{folder}}/glow" }}\n{rule}')
    game.doit()
    found = [map_of(game, f"x/base_000{n}", "glow")[0, 0].tolist() for n in (0, 1)]
    assert found == [[200, 100, 0, 255], [0, 0, 0, 255]]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_map_of_another_size_or_a_damaged_one_is_blamed(game, jobs):
    for number in range(300 if jobs == "2" else 1):
        game.draw(f"z{number}x", noise(number, 2, 2))
    game.draw("zz", noise(1))
    game.draw("zz_n", noise(2, 8, 16))
    game.draw("a", noise(1))
    game.write("art/a_n.png", "no picture")
    game.configure(ATLAS + NORMAL)
    first, second = game.shell(fails=True, PACKRAT_JOBS=jobs).errors
    assert first.startswith("error: art/a_n.png: ")
    assert second.startswith(
        "error: art/zz_n.png: this normal map is 8x16, but its sprite is 16x16"
    )


def test_a_map_that_no_sprite_has_is_a_warning(game):
    game.draw("s", noise(1))
    game.draw("s_normal", noise(2))
    game.configure(ATLAS + NORMAL)
    (warning,) = game.doit().warnings
    assert "Check `{name}_n`" in warning


def test_map_pages_follow_patterns_and_the_shared_cache(game, tmp_path):
    game.draw("s", noise(1))
    game.draw("s_n", noise(2))
    game.configure(f'{ATLAS}{NORMAL}page_name = "img/x{{n}}"\nhashed_names = true')
    remote = {"PACKRAT_REMOTE": str(tmp_path / "remote")}
    game.doit(**remote, PACKRAT_REMOTE_MODE="write")
    assert len([*game.out.glob("img/x0.*.normal.png")]) == 1
    other = game.checkout(tmp_path / "other")
    assert other.doit(**remote).outcomes == {"a": "restored"}
