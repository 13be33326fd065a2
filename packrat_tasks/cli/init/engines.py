"""The engines that `packrat init` knows: their settings, their marks, and where they load from."""

import os
import posixpath
import re
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init import loading
from packrat_tasks.config.tables import nearest
from packrat_tasks.outputs.manifest import MANIFEST


class Engine(NamedTuple):
    title: str
    settings: str  # lines of TOML
    lines: tuple[str, ...] = ()  # the first that suits the atlas is shown
    homes: tuple[str, ...] = ()  # folders from which its paths count, if the project has one
    settings_for_several: str = ""  # if `settings` would give several atlases the same names

    def settings_for(self, atlases: int) -> str:
        return (self.settings_for_several or self.settings) if atlases > 1 else self.settings


def _formats(*names: str) -> str:
    return "formats = [{}]".format(", ".join(f'"{name}"' for name in names))


_WEB = ("public",)
_NUMBERED = "\nnumber_pages = true  # so that no file is renamed when a second page appears"
_PHASER = """\
# A game has one list of animations, so each name there starts with that of its atlas.
formats = [{ format = "phaser", animations_prefix = "{atlas}/" }]"""
_PIXI = """\
# An animation may lie on several pages, where Pixi's own `sheet.animations` has gaps.
# Once you have one, `packrat init --engine {}` prints the lines that play it.
formats = [{{ format = "pixi", span_pages = true }}{}]"""
_BY_TAG = '\nframe_names = "tag"   # an Aseprite tag\'s frames are named after it'
_BY_INDEX = '\nnumbered = "index"    # walk_1.png and walk_2.png are frames 0 and 1 of "walk"'
_BY_SUFFIX = '\nnumbered = "suffix"   # walk_1.png and walk_2.png are frames 1 and 2 of "walk"'

ANY = Engine("any engine", _formats("json-array") + _NUMBERED)
ENGINES = {
    "phaser": Engine("Phaser", _PHASER, loading.PHASER, _WEB),
    "pixi": Engine("PixiJS", _PIXI.format("pixi", "") + _NUMBERED, loading.PIXI, _WEB),
    "css": Engine("CSS", _formats("css"), (loading.CSS,), _WEB),
    "typescript": Engine(
        "TypeScript", _PIXI.format("ts", ', "typescript"') + _NUMBERED, loading.TYPESCRIPT, _WEB
    ),
    "exojs": Engine("ExoJS", _formats("json-array", "exojs"), (loading.EXOJS,), _WEB),
    "godot": Engine("Godot 4", _formats("godot"), loading.GODOT),
    "godot3": Engine("Godot 3", 'formats = [{ format = "godot", version = "3" }]', loading.GODOT_3),
    "love": Engine("LÖVE", _formats("lua"), (loading.LOVE,)),
    "raylib": Engine(
        "raylib",
        'formats = [{ format = "c", enum = true }]',
        (loading.RAYLIB,),
        settings_for_several='formats = [{ format = "c", enum = true, prefix = "atlas_{atlas}" }]',
    ),
    "libgdx": Engine(
        "libGDX",
        _formats("libgdx") + _BY_SUFFIX + _BY_TAG,
        (loading.LIBGDX,),
        ("android/assets", "core/assets", "assets"),
    ),
    "starling": Engine("Starling", _formats("starling") + _BY_INDEX + _BY_TAG, (loading.STARLING,)),
    "cocos2d": Engine(
        "cocos2d", _formats("cocos2d") + _NUMBERED, (loading.COCOS2D,), ("Resources", "Content")
    ),
}

_ALIASES = {
    "phaser": r"phaser(js)?[34]?",
    "pixi": r"pixi(js)?8?",
    "css": r"html",
    "typescript": r"ts",
    "exojs": r"exo",
    "godot": r"godot4",
    "love": r"l[oö]ve(2d)?|lua",
    "raylib": r"c|cpp",
    "libgdx": r"gdx|spine",
    "starling": r"sparrow",
    "cocos2d": r"cocos(2dx)?|axmol",
}

_GRADLE = ("build.gradle", "build.gradle.kts", "gradle.properties", "core/build.gradle")
_C_BUILD = ("CMakeLists.txt", "Makefile", "meson.build", "build.zig", "main.c", "src/main.c")
_WEB_PAGE = ("package.json", "index.html")
_MARKS = (  # an engine, files, and what one of them holds; the first to match decides
    ("godot3", ("project.godot",), rb"config_version\s*=\s*[34]\b"),
    ("godot", ("project.godot",), rb""),
    ("phaser", _WEB_PAGE, rb'"phaser"\s*:|\bphaser[\w.-]*\.js'),
    ("exojs", _WEB_PAGE, rb'exojs"\s*:'),
    ("pixi", _WEB_PAGE, rb"\bpixi(\.min)?\.m?js"),
    ("starling", ("package.json", "project.xml", "asconfig.json"), rb"(?i)\bstarling\b"),
    ("libgdx", _GRADLE, rb"badlogicgames|gdxVersion"),
    ("cocos2d", (".cocos-project.json", ".axproj"), rb""),
    ("cocos2d", _C_BUILD, rb"(?i)cocos2d|axmol"),
    ("raylib", _C_BUILD, rb"(?i)raylib"),
    ("love", ("main.lua", "conf.lua"), rb""),
)


def named(written: str, root: str) -> Engine:
    word = re.sub(r"[\W_]", "", written.lower())
    if word == "godot" and (found := detected(root)) and found[0] is ENGINES["godot3"]:
        return found[0]
    name = next((name for name, alias in _ALIASES.items() if re.fullmatch(alias, word)), word)
    if name not in ENGINES:
        cause = f"`{written}` is not an engine that Packrat knows"
        raise PackratError([Problem("--engine", cause, nearest(word, ENGINES))])
    return ENGINES[name]


def detected(root: str) -> tuple[Engine, str] | None:
    """The project's engine, and the file that shows it."""
    for name, files, mark in _MARKS:
        for file in files:
            path = os.path.join(root, file)
            if os.path.isfile(path) and re.search(mark, read_start(path)):
                return ENGINES[name], file
    return None


def home_of(engine: Engine, root: str) -> str | None:
    """The folder that the game's own paths count from, if that is not the project's."""
    if engine.homes == _WEB:  # Only a bundler serves `public` as the top, and Vite always does.
        package = read_start(os.path.join(root, "package.json"))
        if not package:
            return None
        if b'"vite"' in package:
            return "public"
    return next((home for home in engine.homes if os.path.isdir(os.path.join(root, home))), None)


def free_output(root: str, home: str | None) -> str:
    """A folder for the atlases that holds no other tool's files."""
    usual = posixpath.join(home or "build", "atlases")
    full_path = os.path.join(root, usual)
    if not home and os.path.isfile(os.path.dirname(full_path)):  # a script, or Bazel's BUILD
        return "packrat-atlases"
    names = os.listdir(full_path) if os.path.isdir(full_path) else []
    ours = not names or any(name.endswith(MANIFEST) for name in names)
    return usual if ours else usual.replace("atlases", "packrat-atlases")
