"""What users rely on, which no later release may break. CONTRIBUTING.md has the rules.

`released/surface.txt` lists every public name. Each project in `released/` was baked by a release,
and stays as that release left it.
"""

import argparse
import inspect
import json
import re
import shutil
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
from support.game import REPO, Game, noise

import packrat_tasks
from packrat_tasks import plugin
from packrat_tasks.cli import make_parser
from packrat_tasks.config.api import AtlasSettings, SpriteRule
from packrat_tasks.config.workspace import _VARIABLES
from packrat_tasks.exporters.custom.template_filters import filters
from packrat_tasks.watch.exec_command import Change

RELEASED = REPO / "tests/released"
PACKAGE = REPO / "packrat_tasks"


def python_names():
    for module in (packrat_tasks, plugin):
        for name in module.__all__:
            value, full_name = getattr(module, name), f"python {module.__name__}.{name}"
            if is_dataclass(value):
                yield from (f"{full_name}.{field.name}" for field in fields(value))
                continue
            for place, parameter in enumerate(inspect.signature(value).parameters.values(), 1):
                where = f" at {place}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else ""
                yield f"{full_name}({parameter.replace(annotation=parameter.empty)}){where}"
    for table in (AtlasSettings, SpriteRule):
        yield from (f"python {table.__name__} {key}" for key in table.__annotations__)


def settings(schema, path):
    """Each key with its default, its choices and its range."""
    if format := schema.get("properties", {}).get("format", {}).get("const"):
        path += f".{format}"
    for word in ("default", "minimum", "maximum"):
        if word in schema:
            yield f"{path} {word} {json.dumps(schema[word])}"
    yield from (f"{path} takes {json.dumps(value)}" for value in schema.get("enum", []))
    for key, inner in (schema.get("properties", {}) | schema.get("definitions", {})).items():
        if "$ref" not in inner and "const" not in inner:
            yield f"{path}.{key}"
            yield from settings(inner, f"{path}.{key}")
    for inner in (
        *schema.get("anyOf", []),
        schema.get("items"),
        schema.get("additionalProperties"),
    ):
        yield from settings(inner, path) if inner else ()


def commands(parser, path):
    yield path
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from commands(inner, f"{path} {name}")
        elif action.dest != "help":
            for flag in action.option_strings or [action.dest.upper()]:
                yield from (f"{path} {flag} {choice}".strip() for choice in action.choices or [""])


def keys(value, path):
    for item in value if isinstance(value, list) else ():
        yield from keys(item, path)
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        yield from keys(inner, f"{path}.{key}")


def test_the_public_surface_is_the_one_listed(game):
    for name in ("ui/ok", "ui/walk_1", "ui/walk_2", "levels/cave/ok"):
        game.draw(name, noise(1))
    budget = "[defaults]\nbudget = { bytes = 100000, pages = 9, memory = 100000 }\n"
    game.configure(budget + '[atlas.ui]\nsources = "art/ui"\n[atlas.levels]\neach = "art/levels/*"')
    schema = json.loads((PACKAGE / "packrat.schema.json").read_bytes())
    found = {
        *python_names(),
        *settings(schema, "config"),
        *commands(make_parser(), "command packrat"),
        *(f"variable PACKRAT_{key.upper()}" for key in (*_VARIABLES, "profile")),
        *(f"variable PACKRAT_CHANGED_{field.upper()}" for field in Change._fields),
        *(f"filter {name}" for name in filters([])),
        *(f"task {name}" for name in game.doit("list", "--all", "-p", "-q").output.split()),
        *keys(game.doit().lines, "PACKRAT_REPORT"),
        *keys(json.loads(game.packrat("report", "--json").output), "report"),
    }
    listed = set((RELEASED / "surface.txt").read_text().splitlines())
    assert not sorted(listed - found), "These are released, and must keep working"
    assert not sorted(found - listed), "If users need these, add them to released/surface.txt"


@pytest.fixture(params=sorted(path.name for path in RELEASED.iterdir() if path.is_dir()))
def stored(request, tmp_path):
    game = Game(tmp_path / "game")
    shutil.copytree(RELEASED / request.param, game.root, dirs_exist_ok=True)
    game.out = game.root / "atlases"
    return game


def texts(game):
    """The descriptors and the locks. A page's bytes, and so its hash, may change in a release."""
    paths = (*game.out.rglob("*.*"), *game.root.glob("packrat-layouts/**/*.lock"))
    return {
        path.relative_to(game.root): path.read_text("utf-8")
        for path in paths
        if not path.name.endswith((".png", ".manifest.json"))
    }


# The one difference: in `1`, `rat/walk` does not play the repeats of `rat/bite`, inside it.
WALK = {
    "all.anims.json": r'(?s)"rat/walk".*?\]',
    "all.anims.plist": r"(?s)rat/walk<.*?</array>",
    "all.css": r"(?s)animation: all-play-rat\\/walk.*?100%",
    "all.h": r'(?m)^    2, [0-9, ]+$|"rat/walk".*',
    "all.lua": r'"rat/walk".*',
    "all.pixi.json": r'"rat/walk".*',
    "all.tres": r'"rat/walk".*',
}


def without_walk(texts):
    return {p: re.sub(WALK[p.name], "", t) if p.name in WALK else t for p, t in texts.items()}


@pytest.mark.parametrize("cache", ["kept", "lost"])
def test_a_stored_project_bakes_to_the_same_places_and_descriptors(stored, cache):
    before, baked = texts(stored), stored.read("all")
    if cache == "lost":
        shutil.rmtree(stored.root / "cache")
    assert not stored.doit().warnings
    after = texts(stored)
    assert without_walk(after) == without_walk(before)
    walk = json.loads(after[Path("atlases/all.pixi.json")])["animations"]["rat/walk"]
    assert walk == [f"rat_000{n}" for n in (0, 2, 1, 2, 1)]
    assert all((stored.read("all")[name] == baked[name]).all() for name in baked.names)
    as_stored = stored.outputs()
    stored.doit(PACKRAT_NO_CACHE="1")
    assert stored.outputs() == as_stored


@pytest.mark.parametrize("stored", ["1"], indirect=True)
def test_the_upgrade_step_gives_pages_their_bare_edges_back(stored):
    baked = stored.read("all")
    bare_edges = '[defaults]\nextrude = 0\nalpha = "clear"\n'
    stored.configure((stored.root / "packrat.toml").read_text().replace("[defaults]\n", bare_edges))
    stored.doit()
    assert (stored.read("all").pages[0] == baked.pages[0]).all()


def test_stored_manifests_still_tell_which_files_are_ours(stored):
    shutil.rmtree(stored.root / "cache")
    assert not stored.doit("clean").warnings
    assert stored.outputs() == {}
