"""Fixtures that run a game's code in a real engine or compiler."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import scene
from support.browser import TSC
from support.game import rgba
from support.web_art import installed

# The editor has imported nothing, so the pages are put into the cache of resources here.
GODOT_SCRIPT = """extends SceneTree
var kept = []
var screen = Viewport.new()

func add(node, x, y):
    node.position = Vector2(x, y)
    screen.add_child(node)
    return node

func show(node, x, y):
    node.centered = false
    return add(node, x, y)

func _initialize():
    for path in {pages}:
        var image = Image.new()
        image.load(path)
        kept.append(ImageTexture.new())
        kept[-1].create_from_image(image, 0)
        kept[-1].take_over_path(path)
    screen.size = Vector2(200, 1600)
    screen.transparent_bg = true
    screen.usage = Viewport.USAGE_2D
    screen.hdr = false
    screen.render_target_v_flip = true
    screen.render_target_update_mode = Viewport.UPDATE_ALWAYS
    root.add_child(screen)
    Engine.time_scale = 0
    stage()
    yield(VisualServer, "frame_post_draw")
    yield(VisualServer, "frame_post_draw")
    screen.get_texture().get_data().save_png("res://screen.png")
    quit()

func stage():
    var node
    var frames = load("res://build/atlases/{atlas}.tres")
"""
LOVE_CONF = """
function love.conf(t) t.modules.audio, t.modules.sound = false, false end
function love.errorhandler(message) print(message) os.exit(1) end
function hex(text) return (text:gsub(".", function(c) return ("%02x"):format(c:byte()) end)) end
"""
LOVE_SCREENSHOT = """
function love.run()
  local canvas = love.graphics.newCanvas(200, 1600)
  canvas:renderTo(function() love.graphics.clear(0, 0, 0, 1); (love.draw or tostring)(0) end)
  local file = io.open("screen.png", "wb")
  file:write(canvas:newImageData():encode("png"):getString())
  file:close()
  return function() return 0 end
end
"""
# The package's copy of the header has lost its macros and its includes.
RAYLIB_HEADER = """
#include <stdarg.h>
#include <stdbool.h>
#include "raylib.h.modified"
#define BLACK (Color){0, 0, 0, 255}
#define WHITE (Color){255, 255, 255, 255}
static bool is_photographed;
#define WindowShouldClose() is_photographed
#define EndDrawing() \\
    (EndMode2D(), is_photographed = ExportImage(LoadImageFromScreen(), "screen.png"))
"""


@pytest.fixture
def godot(game, program):
    """Runs some lines in Godot 3, and gives what they print and the screen that they set up."""
    program("xvfb-run")

    def run(lines, atlas="sprites"):
        pages = [f"res://{path.relative_to(game.root)}" for path in game.out.rglob("*.png")]
        script = GODOT_SCRIPT.format(pages=json.dumps(pages), atlas=atlas)
        game.write("stage.gd", script + "".join(f"    {line}\n" for line in lines))
        game.write("project.godot", "config_version=4\n")
        home = [f"XDG_{kind}_HOME={game.root}/.home" for kind in ("CACHE", "CONFIG", "DATA")]
        command = [program("godot3"), "--audio-driver", "Dummy", "--path", ".", "-s", "stage.gd"]
        output = scene.on_screen(game.root, "env", *home, *command)
        assert not re.search(r"SCRIPT ERROR|Parse Error|Failed loading", output), output
        return re.findall(r"(?m)^> (.*)", output), rgba(game.root / "screen.png")[..., :3]

    return run


@pytest.fixture
def love(game, program):
    """Runs a main.lua, and gives the lines that it prints and the first screen that it draws."""
    program("xvfb-run")

    def run(main):
        game.write("conf.lua", LOVE_CONF)
        game.write("main.lua", main + LOVE_SCREENSHOT)
        printed = scene.on_screen(game.root, program("love"), ".")
        lines = [line[2:].split("\t") for line in printed.splitlines() if line.startswith(">\t")]
        return lines, rgba(game.root / "screen.png")[..., :3]

    return run


@pytest.fixture
def raylib(game, program):
    """Builds and runs a program, and gives the first screen that it draws."""
    program("xvfb-run")
    package = Path(pytest.importorskip("raylib").__file__).parent
    (module,) = package.glob("_raylib_cffi*.so")

    def run(source):
        game.write("include/raylib.h", RAYLIB_HEADER)
        game.write("main.c", source)
        gcc = [program("gcc"), "-Wall", "-Wextra", "-Wconversion", "-Werror", "-Iinclude"]
        gcc += ["-isystem", package]
        as_c = ["-std=c99", "-pedantic", "-shared", "-fPIC", f"-Wl,-rpath,{package}", "-omain.so"]
        for rest in (["-xc++", "-fsyntax-only", "main.c"], [*as_c, "main.c", module]):
            subprocess.run([*gcc, *rest], cwd=game.root, check=True)
        scene.on_screen(
            game.root, sys.executable, "-c", "import ctypes as c; c.CDLL('./main.so').main()"
        )
        return rgba(game.root / "screen.png")[..., :3]

    return run


@pytest.fixture
def tsc(game, program):
    """Compiles a game's `main.ts`, and gives the complaints."""

    def tsc(main, *options):
        game.write("main.ts", main)
        command = [program("node"), installed(TSC), "--strict", "--skipLibCheck", *options]
        done = subprocess.run([*command, "main.ts"], cwd=game.root, capture_output=True, text=True)
        assert bool(done.returncode) == bool(done.stdout), done.stderr
        return done.stdout

    return tsc
