"""`packrat check`."""

import shutil

import pytest
from support.aseprite_files import animation
from support.game import ATLAS, margin, noise

from packrat_tasks.descriptors import READERS


def tree(game):
    files = (path for path in game.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".packrat" not in path.parts}


def told(game):
    """Run the check as a fresh checkout would, and see that it changes nothing."""
    shutil.rmtree(game.root / ".packrat", ignore_errors=True)
    before, run = tree(game), game.packrat("check", fails=None, PYTHONDONTWRITEBYTECODE="1")
    assert tree(game) == before
    lines = [" ".join(line.split()) for line in run.output.splitlines() if line.startswith("  ")]
    assert run.status == bool(lines or run.errors)
    return lines + run.errors


@pytest.mark.parametrize("format", ["json-array", "c"])
def test_it_lists_the_sprites_that_differ(game, format):
    """One column of sprites by height, so the removal of the tallest moves the others."""
    for name, height in (("gone", 40), ('mo"ved\u00e9', 30), ("repainted", 20)):
        game.draw(name, noise(height, 16, height))
    game.set(formats=format, max_size=[16, 200])
    game.doit()
    assert told(game) == []
    (game.art / "gone.png").unlink()
    game.draw("new", noise(1, 16, 50))
    game.draw("repainted", noise(2, 16, 20))
    descriptor = "a.h" if format == "c" else "a.json"
    assert told(game) == [
        *("removed gone", 'moved mo"ved\u00e9', "added new", "changed repainted"),
        *(f"stale build/atlases/{name}" for name in ("a.png", descriptor, "a.manifest.json")),
    ]


def test_a_page_with_a_new_hash_moves_no_sprite(game):
    game.draw("kept", noise(1))
    game.draw("repainted", noise(2))
    game.set(hashed_names=True)
    game.doit()
    game.draw("repainted", noise(3))
    assert [line for line in told(game) if "build/" not in line] == ["changed repainted"]


@pytest.mark.parametrize("format", READERS)
def test_it_names_each_kind_of_change_in_every_format(game, format):
    """With two variants, hashed names, several pages, and an atlas's name that a URL escapes."""

    def draw(name, height, seed=0, **margins):
        frames = [margin(noise(n, 16, height), **margins) for n in (height + seed, height + 2)]
        game.write(f"art/{name}.aseprite", animation(frames))

    options = {"c": ", tables = true", "css": ', prefix = ""'}.get(format, "")
    game.configure(
        f'[atlas."a #%20"]\nsources = "art"\nformats = [{{ format = "{format}"{options} }}]\n'
        "scales = [1, 0.5]\nhashed_names = true\nmax_size = [20, 130]\n"
    )
    for name, height in (("gone", 50), ("moved", 30), ("repainted", 20)):
        draw(name, height)
    draw("shifted", 10, left=1)
    game.doit()
    (game.art / "gone.aseprite").unlink()
    draw("new", 5)
    draw("repainted", 20, seed=1)
    draw("shifted", 10, right=1)
    sprites = {line for line in told(game) if "build/" not in line}
    assert {line for line in sprites if not line.startswith("moved")} == {
        *("removed gone_0000", "removed gone_0001", "added new_0000", "added new_0001"),
        *("changed repainted_0000", "changed shifted_0000", "changed shifted_0001"),
    }
    assert "moved moved_0000" in sprites


def test_it_reads_sheets_too(game):
    images = [noise(n) for n in range(3)]
    game.write("art/hero.aseprite", animation(images))
    game.set(formats="exojs")
    game.doit()
    game.write("art/hero.aseprite", animation([noise(9), *images[1:]], durations=[100, 100, 50]))
    assert told(game)[:3] == ["changed hero_0000", "changed hero_0002", "stale build/atlases/a.png"]


def test_it_names_missing_damaged_and_surplus_files(game):
    game.draw("s", noise(1))
    game.configure(ATLAS + 'formats = ["json-array", "c"]\n[atlas.old]\nsources = "art"\n')
    assert "missing build/atlases/a.png" in told(game)
    assert not (game.root / "build").exists()
    game.doit()
    game.set()
    game.write("build/atlases/a.json", '{"frames": [7]}')
    lines = told(game)
    assert {"stale build/atlases/a.json", "surplus build/atlases/a.h"} <= set(lines)
    assert "surplus build/atlases/old.png" in lines


def test_it_lists_no_sprites_beside_descriptors_that_it_cannot_read(game):
    game.draw("s", noise(1))
    game.draw("t", noise(2))
    assert {line.split()[0] for line in told(game)} == {"missing"}
    game.bake(max_size=16)
    game.write("build/atlases/a_2.json", "<<<<<<< HEAD")
    assert told(game) == ["stale build/atlases/a_2.json"]


def test_it_wants_the_lock_too_but_overlooks_crlf(game):
    game.draw("s", noise(1))
    game.bake(stable=True)
    lock = game.root / "packrat-layouts/a.lock"
    for path in (lock, game.out / "a.json", game.out / "a.manifest.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert told(game) == []
    lock.write_bytes(lock.read_bytes() + b'"gone" page 1 at 50,0 size 1x1')
    assert told(game) == ["stale packrat-layouts/a.lock"]
    lock.unlink()
    assert told(game) == ["missing packrat-layouts/a.lock"]


def test_bad_input_fails_it_with_the_usual_errors(game):
    game.write("art/s.png", "junk")
    assert told(game)[0].startswith("error: art/s.png: ")
    game.set(paddng=1)
    assert "Perhaps you meant `padding`" in told(game)[0]
    game.write("dodo.py", "")
    assert "dodo.py: has no atlas tasks" in told(game)[0]
    (game.root / "dodo.py").unlink()
    assert "Could not find dodo file" in told(game)[0]


@pytest.mark.parametrize("alpha", ["auto", "bleed", "keep"])
def test_a_sprite_that_only_turned_has_moved(game, alpha):
    """Only with `keep` is the colour under clear pixels part of the art."""
    art = noise(1, 24, 9)
    art[..., 3] = 255 * (art[..., 0] > 150)
    game.draw("lace", art)
    game.bake(alpha=alpha, trim=False)
    game.set(alpha=alpha, trim=False, rotate=True, max_size=[12, 32])
    assert told(game)[0] == "moved lace"
    art[art[..., 3] == 0, :3] = 7
    game.draw("lace", art)
    assert told(game)[0] == ("changed lace" if alpha == "keep" else "moved lace")
