"""The python format, in pygame-ce, Arcade and pyglet."""

import shlex
import shutil

import numpy as np
import pytest
from support import scene
from support.aseprite_files import animation, key, slice_
from support.doc_blocks import block_with, blocks
from support.game import flat, margin, noise
from support.python_engines import BIN, engines_python, run, staged, type_errors
from support.scene import CELL, FRAMES, MOMENTS, ORIGIN, PIVOT, RAT

pytestmark = pytest.mark.engine

PAGE = "engines/python.md"
ORIGINS = {"pygame": (0, 0), "arcade": (0.5, 0.5), "pyglet": (0, 1)}  # of a frame with no pivot
NARROW = "rotate = true\nmax_size = [20, 30]"  # too narrow for the wide frames to stand upright
every_engine = pytest.mark.parametrize("engine", ORIGINS)


def configure(game, engine, settings="", name="sprites"):
    formats = f'formats = [{{ format = "python", engine = "{engine}" }}]'
    game.configure(f'output = "atlases"\n[atlas."{name}"]\nsources = "art"\n{formats}\n{settings}')
    game.out = game.root / "atlases"


def bake(game, *args, **options):
    configure(game, *args, **options)
    assert not game.doit().warnings


def unpivoted(engine, pixels):
    """A picture, and the point by which the engine places it."""
    (x, y), (height, width, _) = ORIGINS[engine], pixels.shape
    return pixels, (int(x * width), int(y * height))


def posed(engine, name, flip_x=False, flip_y=False):
    pixels = FRAMES[name][:: -1 if flip_y else 1, :: -1 if flip_x else 1]
    if name not in RAT:
        return unpivoted(engine, pixels)
    return pixels, (28 - PIVOT[0] if flip_x else PIVOT[0], 16 - PIVOT[1] if flip_y else PIVOT[1])


def assert_draws(stage, shots, options=""):
    """`shots` has the code for each frame, with its pixels and its pivot."""
    corners = [(CELL[0] * (n % 4), CELL[1] * (n // 4)) for n in range(len(shots))]
    calls = [
        f"({code}, {x + ORIGIN[0]}, {y + ORIGIN[1]})"
        for code, (x, y) in zip(shots, corners, strict=True)
    ]
    stage(f"show({', '.join(calls)}, {options})")
    screen = stage.screen
    for (code, (pixels, pivot)), (x, y) in zip(shots.items(), corners, strict=True):
        due = scene.placed(pixels, *np.subtract(ORIGIN, pivot), *CELL)
        assert np.array_equal(screen[y : y + CELL[1], x : x + CELL[0]], due), code


def stills(engine, **pictures):
    return {f"atlas.frame({n!r})": unpivoted(engine, pixels) for n, pixels in pictures.items()}


@every_engine
def test_an_engine_draws_every_pose_and_moment(game, engine):
    scene.draw_scene(game)
    plain = {"tall": flat((9, 90, 200, 255), 2, 3), "low": flat((9, 90, 200, 255), 3, 2)}
    for name, pixels in plain.items():
        game.draw(name, pixels)
    game.draw("veil", flat((200, 100, 50, 102)))
    hidden, shown = key(0, (0, 0, 0, 0)), key(1, (1, 2, 3, 4))
    chunks = slice_("blade", hidden, shown), slice_("feet", key(0, (0, 0, 1, 1), pivot=(2, 8)))
    game.write("art/sword.aseprite", animation([noise(20, 10, 8), noise(21, 10, 8)], *chunks))
    configure(game, engine, NARROW)
    run(game.root, engines_python(), "-m", "doit")  # Packrat shares the engines' environment.
    assert (game.out / "sprites_3.png").exists()
    assert '"turned": true' in (game.out / "sprites.py").read_text()

    shots = {
        f"atlas.frame({name!r}, flip_x={x}, flip_y={y})": posed(engine, name, x, y)
        for name in FRAMES
        for x in (False, True)
        for y in (False, True)
    }
    shots |= {f"atlas.frame_at({a!r}, {t})": posed(engine, name) for a, t, name in MOMENTS}
    shots['atlas.frame_at("rat/walk", 0.1, flip_x=True)'] = posed(engine, RAT[2], True)
    shots |= stills(engine, **plain)
    shots |= stills(engine, veil=flat((80, 40, 20, 255)))
    panel = FRAMES["ui/panel"]  # Its centre is 6 by 5.
    wider = np.repeat(panel, [1, *[3] * 6, 1, 1, 1], axis=1)
    larger = np.repeat(wider, [1, 1, *[2] * 5, 1, 1, 1, 1], axis=0)
    corners = panel[[0, 1, 7, 8, 9, 10]][:, [0, 7, 8, 9]]
    for pixels in (larger, corners, panel):
        height, width, _ = pixels.shape
        shots[f'atlas.nine_slice("ui/panel", {width}, {height})'] = unpivoted(engine, pixels)

    with staged(engine, game.root) as stage:
        stage("load()")
        assert_draws(stage, shots)
        assert stage('[atlas.animation("rat/bite").is_over(t) for t in (0.59, 0.6)]') == [0, 1]
        assert not stage('atlas.animation("rat/walk").is_over(1000)')
        blade = 'hitbox(atlas.frame("sword_000{}", flip_x={}), "blade", 50, 50{})'.format
        assert stage(blade(0, False, "")) is None
        assert stage(blade(1, False, "")) == [49, 44, 3, 4]
        assert stage(blade(1, True, "")) == [48, 44, 3, 4]
        assert stage('atlas.nine_slice("ui/panel", 22, 16).slices') == {"patch": [0, 0, 22, 16]}
        if engine != "pygame":
            assert stage(blade(1, True, ", 2")) == [46, 38, 6, 8]
            assert_draws(stage, shots, "as_sprites=True")
            rat, doubled = f"atlas.frame({RAT[0]!r})", noise(20, 10, 8).repeat(2, 0).repeat(2, 1)
            turned = {rat: (np.rot90(FRAMES[RAT[0]], -1), (16 - PIVOT[1], PIVOT[0]))}
            assert_draws(stage, turned, "as_sprites=True, angle=90")
            for options in ("scale=2", "scale=2, as_sprites=True"):
                assert_draws(stage, {'atlas.frame("sword_0000")': (doubled, (4, 16))}, options)


@every_engine
def test_a_running_game_takes_new_art_from_the_watcher(game, engine, watch):
    hero, gone = margin(noise(1, 10, 6), 2, 1, 4, 5), noise(2, 7, 7)
    game.draw("hero", hero)
    game.draw("gone", gone)
    configure(game, engine, NARROW)
    watcher = watch(game)
    with staged(engine, game.root) as stage:
        stage("load()")
        assert_draws(stage, stills(engine, hero=hero, gone=gone))
        assert stage("atlas.refresh()") is False

        game.draw("hero", hero := margin(noise(3, 10, 6), 2, 1, 4, 5))
        watcher.until(lambda: stage("atlas.refresh()"))
        assert_draws(stage, stills(engine, hero=hero, gone=gone))

        with watcher.paused():
            (game.art / "gone.png").unlink()
            game.draw("hero", hero := noise(4, 26, 14))
            game.draw("new", new := noise(5, 25, 15))
        watcher.until(lambda: stage("atlas.refresh() and atlas.frame_names") == ["hero", "new"])
        assert (game.out / "sprites_2.png").exists()
        assert_draws(stage, stills(engine, hero=hero, new=new, gone=gone))


def test_a_module_follows_the_patterns_of_names(game):
    patterns = 'page_name = "img/{atlas}-{n}"\ndescriptor_name = "code/icons"\nhashed_names = true'
    game.draw("hero", noise(1))
    bake(game, "pygame", patterns, name="ui/ic-ons")
    with staged("pygame", game.root) as stage:
        stage('load("atlases/code/icons.py")')
        game.draw("hero", noise(2))
        game.doit()
        assert stage("atlas.refresh()") is True
        assert_draws(stage, stills("pygame", hero=noise(2)))


def test_the_files_of_two_bakes_are_never_mixed(game):
    arts = [{"a": noise(n, 5 + 3 * n, 9), "b": noise(n + 9, 12 - n, 4 + n)} for n in range(3)]
    for n, art in enumerate(arts):
        for name, pixels in art.items():
            game.draw(name, pixels)
        bake(game, "pygame")
        shutil.copytree(game.out, game.root / f"bake{n}")

    def publish(n, *names):
        for name in names:
            shutil.copy(game.root / f"bake{n}" / name, game.out)

    publish(0, "sprites.png", "sprites.py", "sprites.manifest.json")
    with staged("pygame", game.root) as stage:
        stage("load()")
        # One write is over, and the next has replaced only the page.
        publish(1, "sprites.py", "sprites.manifest.json")
        journal = game.write("atlases/sprites.manifest.journal", "")
        publish(2, "sprites.png")
        assert stage("atlas.refresh()") is False
        assert_draws(stage, stills("pygame", **arts[0]))
        with pytest.raises(AssertionError, match="its last bake did not finish"):
            run(game.root, engines_python(), "-c", "from atlases.sprites import *; Atlas()")

        # A whole write falls between the reading of the module and that of the page.
        publish(1, "sprites.png")
        journal.unlink()
        assert stage('refresh_during("sprites.png", "bake2")') is False
        assert_draws(stage, stills("pygame", **arts[0]))
        assert stage("atlas.refresh()") is True
        assert_draws(stage, stills("pygame", **arts[2]))

        shutil.rmtree(game.out)
        assert stage("atlas.refresh()") is False


@every_engine
def test_an_engine_loads_every_image_type_variant_and_name(game, engine):
    names, animations = scene.draw_odd_names(game, [*scene.ODD_NAMES, 'x"""', "end\\", "a\u2028b"])
    game.draw("hero", hero := margin(noise(1, 6, 4), 2, 2, 2, 2))
    images = 'image = ["png", "webp-lossless"]\nscale_filter = "nearest"\nscales = [1, 2]'
    bake(game, engine, f"hashed_names = true\n{images}", name="ui/ic-ons")
    with staged(engine, game.root) as stage:
        stage('load("atlases/ui/ic-ons.png.py")')
        assert sorted(stage("atlas.frame_names")) == sorted([*names, "hero"])
        assert sorted(stage("atlas.animation_names")) == animations
        assert_draws(stage, stills(engine, hero=hero))
        stage('load("atlases/ui/ic-ons.png.py", "ic-ons@2x.webp.py")')
        assert stage("atlas.scale") == 2
        assert_draws(stage, stills(engine, hero=hero.repeat(2, 0).repeat(2, 1)))

        shutil.rmtree(game.art)
        solid = flat((200, 40, 90, 255), 32, 16)
        clear = margin(np.hstack([solid[:, :16], flat((200, 100, 50, 102), 16, 16)]), right=16)
        images = ['"png"\npalette = true', '"png8"', '"webp"', '"jpeg"']
        for image in images if engine == "pygame" else [*images, '"avif"']:
            game.draw("hero", hero := solid if "jpeg" in image else clear)
            bake(game, engine, f"trim = false\nimage = {image}")
            x, y = unpivoted(engine, hero)[1]
            stage(f'load(), show((atlas.frame("hero"), {x}, {y}))')
            due = hero[8, 8::16, :3] * (hero[8, 8::16, 3:] / 255)
            assert np.allclose(stage.screen[8, 8 : hero.shape[1] : 16], due, atol=8), image


@every_engine
@pytest.mark.runs_block("engines/python.md", "pygame.init()", "arcade.run()", "pyglet.app.run()")
def test_the_manuals_programs_show_the_rat(game, engine):
    scene.draw_scene(game)
    game.configure(blocks(PAGE)[0].replace('engine = "pygame"', f'engine = "{engine}"'))
    game.doit()
    game.write("game.py", block_with(PAGE, f"import {engine}\n"))
    with staged(engine, game.root) as stage:
        stage('play("game.py")')
        poses = (posed(engine, name, flip_x=True) for name in scene.CYCLES["rat/walk"])
        due = (scene.placed(pixels, 100 - x, 100 - y, 320, 200) for pixels, (x, y) in poses)
        assert any(np.array_equal(stage.screen, screen) for screen in due)


def test_only_a_misspelt_name_fails_the_type_checker(game):
    scene.draw_scene(game)
    names, _ = scene.draw_odd_names(game)
    table = (
        '[atlas.for_{0}]\nsources = "art"\nformats = [{{ format = "python", engine = "{0}" }}]\n'
    )
    empty = '[atlas.empty]\nsources = "art"\nexclude = "*"\nallow_empty = true\nformats = "python"'
    game.configure('output = "atlases"\n' + "".join(map(table.format, ORIGINS)) + empty)
    game.doit()
    misspelt = ['frame("herro")', 'frame_at("rat/wlak", 0)', 'frame("hero").hitbox("feat", 0, 0)']
    for engine in ORIGINS:
        start = f"from atlases import empty, for_{engine} as sprites"
        program = block_with(PAGE, f"import {engine}\n")
        calls = [*misspelt, 'frame("hero").hitbox("feet", 0, 0)', *(f"frame({n!r})" for n in names)]
        game.write(f"{engine}_game.py", program.replace("from atlases import sprites", start))
        game.write(f"{engine}_names.py", start + "".join(f"\nsprites.Atlas().{c}" for c in calls))
    errors = type_errors(game.root, *(f"{e}_{k}.py" for e in ORIGINS for k in ("game", "names")))
    places = sorted(error.partition(": ")[0] for error in errors)
    assert places == [f"{e}_names.py:{n}" for e in sorted(ORIGINS) for n in (2, 3, 4)], errors


@pytest.mark.runs_block("engines/python.md", "pyinstaller ")
def test_a_frozen_game_finds_its_pages(game, tmp_path):
    engines_python()
    game.draw("hero", hero := noise(1))
    bake(game, "pygame")
    show = 'print(pygame.image.tobytes(sprites.Atlas().frame("hero").image, "RGBA").hex())'
    game.write("game.py", f"import pygame\nfrom atlases import sprites\n{show}")
    program, *arguments = shlex.split(block_with(PAGE, "pyinstaller "))
    unused = (f"--exclude-module={name}" for name in ("numpy", "PIL", "setuptools"))  # and slow
    run(game.root, BIN / program, *unused, *arguments)
    frozen = shutil.move(game.root / "dist/game", tmp_path / "frozen")
    shutil.rmtree(game.root)
    assert run(tmp_path, frozen / "game").split()[-1] == hero.tobytes().hex()
    for name in ("sprites.py", "sprites.manifest.json"):  # The pages are enough.
        (frozen / "_internal/atlases" / name).unlink()
    assert run(tmp_path, frozen / "game").split()[-1] == hero.tobytes().hex()
