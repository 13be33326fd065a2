"""The lines that `packrat init` prints still show their sprite once it lies on a later page."""

import json
import subprocess

import numpy as np
import pytest
from support.aseprite_files import animation
from support.browser import ENGINES
from support.game import flat, noise, rgba
from support.newcomer import Repository, lines_of
from support.web_art import count_of, from_png, from_shot, run_in_pixi

HERO = noise(0)
COCOS2D = """
#include <fstream>
#include <iostream>
#include <string>
struct Engine {
    static Engine *getInstance() { static Engine one; return &one; }
    bool isFileExist(std::string path) { return std::ifstream(path).good(); }
    void addSpriteFramesWithFile(std::string path) { std::cout << std::ifstream(path).rdbuf(); }
};
using FileUtils = Engine;
using SpriteFrameCache = Engine;
"""


@pytest.fixture
def game(tmp_path):
    return Repository(tmp_path / "game")


def grown(game, engine, *, animated=False):
    """The lines for an atlas of one page, which has since had a larger picture take its first."""
    if animated:
        game.write("art/hero.ase", animation([HERO, noise(1)]))
    else:
        game.draw("art/hero", HERO)
    lines = lines_of(game.init("--engine", engine))
    game.doit()
    game.configure((game.root / "packrat.toml").read_text() + "max_size = 64")
    game.draw("art/backdrop", flat((0, 0, 255, 255), 64, 64))
    game.doit()
    pages = [rgba(path) for path in sorted(game.out.glob("*.png"))]
    assert [len(page) == 64 for page in pages] == [True, False]
    return lines


def heroes_on(rgb):
    return count_of(np.dstack([rgb, np.full(rgb.shape[:2], 255)]), HERO)


def test_phaser(game, browser, phaser):
    lines = grown(game, "phaser", animated=True)
    page = browser.open(browser.serve(game.root), phaser, ENGINES / "phaser_stage.js")
    shot = from_shot(page.evaluate("async (lines) => shoot((await adopt(lines)).game)", lines))
    assert count_of(shot, HERO) + count_of(shot, noise(1)) == 2
    assert not browser.complaints


def test_pixi(game, browser):
    page = run_in_pixi(game, browser, grown(game, "pixi"))
    assert count_of(from_png(page.screenshot()), HERO) == 1
    assert not browser.complaints


@pytest.mark.parametrize("engine", ["pixi", "typescript"])
def test_pixi_plays_every_frame_once_each_has_a_later_page(game, browser, tsc, engine):
    game.paint("art/fly_1", "art/fly_2", "art/fly_3")
    lines = lines_of(game.init("--engine", engine))
    game.configure((game.root / "packrat.toml").read_text() + "max_size = 20")
    game.draw("art/backdrop", flat((0, 0, 255, 255), 20, 20))
    game.doit()
    assert not json.loads((game.out / "sprites_1.pixi.json").read_bytes())["animations"]
    assert len([*game.out.glob("*.png")]) == 4
    if engine == "typescript":
        (game.root / "node_modules").symlink_to(ENGINES / "node_modules")
        assert tsc(lines) == ""
        lines = (game.root / "main.js").read_text()
    page = run_in_pixi(game, browser, f"{lines}window.app = app;")
    page.evaluate("() => { app.stage.removeChildAt(0); window.fly = app.stage.children[0]; }")
    for n in range(3):
        page.wait_for_function(f"fly.currentFrame == {n} && (fly.stop(), app.render(), true)")
        assert count_of(from_png(page.screenshot()), noise(n)) == 1
        page.evaluate("() => { fly.play(); }")
    assert not browser.complaints


def test_css(game, browser):
    game.write("index.html", "<!doctype html>" + grown(game, "css"))
    assert count_of(from_png(browser.open(browser.serve(game.root)).screenshot()), HERO) == 1


@pytest.mark.engine
def test_love(game, love):
    assert heroes_on(love(grown(game, "love"))[1]) == 1


@pytest.mark.engine
def test_raylib(game, raylib):
    assert heroes_on(raylib(grown(game, "raylib"))) == 1


@pytest.mark.engine
def test_godot(game, godot):
    game.write("hero.gd", grown(game, "godot3"))
    assert heroes_on(godot(['add(load("res://hero.gd").new(), 50, 50)'])[1]) == 1


@pytest.mark.engine
def test_the_loop_for_cocos2d_reads_every_page(game, program):
    """cocos2d-x is not to be had as a package, so its two calls are stood in for."""
    loop = grown(game, "cocos2d").partition("auto hero")[0]
    game.write("main.cpp", f"{COCOS2D}int main() {{ {loop} }}")
    subprocess.run([program("g++"), "main.cpp", "-omain"], cwd=game.root, check=True)
    assert b"<key>hero</key>" in subprocess.check_output([game.root / "main"], cwd=game.root)


@pytest.mark.parametrize(
    ("engine", "loaded", "holder", "words"),
    [
        ("typescript", "sprites_1.pixi.json'", "sprites_1.pixi.json", "sprites_2.pixi.json"),
        ("libgdx", 'sprites.atlas"', "sprites.atlas", "\nhero\n"),
        ("starling", 'build/atlases"', "sprites_2.xml", 'name="hero_0000"'),
        ("exojs", "sprites/hero.exojs.json'", "sprites/hero.exojs.json", "../sprites_2.png"),
    ],
)
def test_what_the_other_engines_load_leads_to_the_sprite(game, engine, loaded, holder, words):
    assert loaded in grown(game, engine, animated=True)
    assert words in (game.out / holder).read_text()
