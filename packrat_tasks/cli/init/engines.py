"""The engines that `packrat init` knows: how to detect each, and the settings it needs."""

import os
import posixpath
import re
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init import loading, python_games, vite
from packrat_tasks.config.tables import nearest
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.manifest import MANIFEST


class Engine(NamedTuple):
    title: str
    settings: str  # lines of TOML
    lines: tuple[str, ...] = ()  # sample code; the first that suits the atlas is shown
    asset_roots: tuple[str, ...] = ()  # folders that its paths are relative to, if one exists
    settings_for_several: str = ""  # if `settings` would give several atlases the same names
    release: str = ""  # lines of `[profile.release]`, where that helps
    top: str = ""  # lines for the top of the config
    imports_atlases: bool = False  # so that their folder and their names must be identifiers

    def settings_for(self, atlases: int) -> str:
        return (self.settings_for_several or self.settings) if atlases > 1 else self.settings


def _formats(*names: str) -> str:
    return "formats = [{}]".format(", ".join(f'"{name}"' for name in names))


def _python(title: str, name: str, lines: tuple[str, ...]) -> Engine:
    settings = f'formats = [{{ format = "python", engine = "{name}" }}]'
    return Engine(title, settings, lines, imports_atlases=True)


_WEB = ("public",)
_NUMBERED = "\nnumber_pages = true  # so that no file is renamed when a second page appears"
_PHASER = """\
# Phaser has one list of animations for the whole game, so each name starts with its atlas.
formats = [{ format = "phaser", animations_prefix = "{atlas}/" }]"""
_PIXI = """\
# An animation may span several pages, which Pixi's own `sheet.animations` cannot play.
# Once you have one, `packrat init --engine {}` prints code that plays it.
formats = [{{ format = "pixi", span_pages = true }}{}]"""
_BY_TAG = '\nframe_names = "tag"   # an Aseprite tag\'s frames are named after it'
_BY_INDEX = '\nnumbered = "index"    # walk_1.png and walk_2.png are frames 0 and 1 of "walk"'
_BY_SUFFIX = '\nnumbered = "suffix"   # walk_1.png and walk_2.png are frames 1 and 2 of "walk"'

_TIGHT = 'effort = "best"  # search longer for smaller pages'
_WEBP = f'{_TIGHT}\nimage = "webp-lossless"  # the same pixels in fewer bytes'
_BUNDLED = f"""{_TIGHT}
image = ["webp-lossless", "png"]  # Pixi takes WebP where the browser reads it
hashed_names = true  # so that browsers can cache the files for ever"""
_BUNDLES = 'bundles = "pixi"  # write bundles.json, which tells Pixi the names of the files'

ANY = Engine("any engine", _formats("json-array") + _NUMBERED)
ANY_ANIMATED = ANY._replace(
    settings="# `packrat` has the animations, which `json-array` cannot hold.\n"
    + _formats("json-array", "packrat")
    + _NUMBERED
)
ENGINES = {
    "phaser": Engine("Phaser", _PHASER, loading.PHASER, _WEB, release=_WEBP),
    "pixi": Engine(
        "PixiJS", _PIXI.format("pixi", "") + _NUMBERED, loading.PIXI, _WEB, release=_WEBP
    ),
    "css": Engine("CSS", _formats("css"), (loading.CSS,), _WEB, release=_WEBP),
    "typescript": Engine(
        "TypeScript",
        _PIXI.format("ts", ', "typescript"') + _NUMBERED,
        loading.TYPESCRIPT,
        _WEB,
        release=_WEBP,
    ),
    "exojs": Engine("ExoJS", _formats("json-array", "exojs"), (loading.EXOJS,), _WEB),
    "godot": Engine("Godot 4", _formats("godot"), loading.GODOT),
    "godot3": Engine("Godot 3", 'formats = [{ format = "godot", version = "3" }]', loading.GODOT_3),
    "love": Engine("LÖVE", _formats("lua"), (loading.LOVE,)),
    "raylib": Engine(
        "raylib",
        'formats = [{ format = "c", engine = "raylib", enum = true }]',
        (loading.RAYLIB,),
        settings_for_several=(
            'formats = [{ format = "c", engine = "raylib", enum = true, prefix = "atlas_{atlas}" }]'
        ),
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
    "pygame": _python("pygame", "pygame", loading.PYGAME),
    "arcade": _python("Arcade", "arcade", loading.ARCADE),
    "pyglet": _python("pyglet", "pyglet", loading.PYGLET),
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
    "pygame": r"pygame(ce|2)?",
    "arcade": r"(python)?arcade3?",
    "pyglet": r"pyglet2?",
}

_GRADLE = ("build.gradle", "build.gradle.kts", "gradle.properties", "core/build.gradle")
_C_BUILD = ("CMakeLists.txt", "Makefile", "meson.build", "build.zig", "main.c", "src/main.c")
_WEB_PAGE = ("package.json", "index.html")
_SIGNS = (  # an engine, files, and a pattern to find in one; the first match decides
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
    for name, files, pattern in _SIGNS:
        for file in files:
            path = os.path.join(root, file)
            if os.path.isfile(path) and re.search(pattern, read_start(path)):
                return ENGINES[name], file
    found = python_games.detected(root)
    return found and (ENGINES[found[0]], found[1])


def for_vite(engine: Engine) -> Engine:
    """`vite build` needs a release profile. With bundles, that may rename Pixi's files."""
    if engine in (ENGINES["pixi"], ENGINES["typescript"]):
        lines = tuple(map(loading.from_bundles, engine.lines))
        return engine._replace(lines=lines, release=_BUNDLED, top=_BUNDLES)
    if engine is not ANY and engine.asset_roots != _WEB:
        return engine._replace(release=_TIGHT)
    return engine._replace(release=engine.release or _TIGHT, asset_roots=_WEB)


def asset_root_of(engine: Engine, root: str) -> str | None:
    """The folder that the game's own paths are relative to, if that is not the project's."""
    if engine.imports_atlases:
        return python_games.import_root(root)
    # Only a bundler serves `public` as the site's root, and Vite always does.
    if engine.asset_roots == _WEB:
        package = read_start(os.path.join(root, "package.json"))
        if not package:
            return None
        if vite.uses_vite(root):
            return "public"
    existing = (path for path in engine.asset_roots if os.path.isdir(os.path.join(root, path)))
    return next(existing, None)


def free_output(engine: Engine, root: str, asset_root: str | None) -> str:
    """A folder for the atlases that holds no other tool's files."""
    usual = posixpath.join(asset_root or "build", "atlases")
    other = "packrat-atlases"
    if engine.imports_atlases:
        usual, other = (python_games.code_folder(root) / "atlases").as_posix(), "packrat_atlases"
    full_path = os.path.join(root, usual)
    if not asset_root and os.path.isfile(os.path.dirname(full_path)):  # a script, or Bazel's BUILD
        return other
    names = os.listdir(full_path) if os.path.isdir(full_path) else []
    ours = not names or any(
        manifest.read(os.path.join(full_path, n)) for n in names if n.endswith(MANIFEST)
    )
    is_taken = os.path.isfile(full_path) or os.path.isfile(f"{full_path}.py")
    return usual if ours and not is_taken else posixpath.join(posixpath.dirname(usual), other)
