"""The repository as a newcomer meets it: the sample, the wheel and the layering of the code."""

import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from PIL import Image, ImageSequence
from support.game import REPO, noise

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite import read_aseprite

LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"migrate"},
    {"compare", "diff"},
    {"unpack"},
    {"watch"},
    {"preview"},
    {"tasks"},
    {"bake"},
    {"config"},
    {"sources"},
    {"layout", "meshes"},
    {"exporters"},
    {"descriptors"},
    {"outputs"},
    {"pages"},
    {"parallel"},
    {"cache"},
    {"model", "plugin"},
    {"base"},
]
ADAPTERS = {"doit": {"tasks", "watch"}, "watchdog": {"watch"}}


def test_imports_point_one_way():
    depth = {name: level for level, names in enumerate(LAYERS) for name in names}
    package = REPO / "packrat_tasks"
    for path in package.rglob("*.py"):
        importer = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for top, second, *_ in (f"{start}{name.name}.".split(".") for name in node.names):
                    assert importer in ADAPTERS.get(top, {importer}), path
                    if top == "packrat_tasks" and second != importer:
                        assert depth[second] > depth[importer], f"{path} imports {second}"


def test_the_sample_bakes_without_a_warning(game):
    shutil.copytree(REPO / "sample_assets", game.root / "sample_assets")
    for name in ("dodo.py", "packrat.toml"):
        shutil.copy(REPO / name, game.root)
    run = game.doit()
    assert set(run.outcomes.values()) == {"baked"}
    assert not run.warnings
    assert {"logo", "coin_0005"} <= set(game.read("sprites").names)
    characters = game.read("characters")
    assert {"rat/idle_0005", "rat/jump_0002", "slime/hop_1"} <= set(characters.names)
    assert characters.records["rat/run_0000"]["pivot"] == {"x": 18 / 32, "y": 31 / 32}
    rat = json.loads((game.out / "characters/rat.exojs.json").read_bytes())["meta"]
    assert [tag["name"] for tag in rat["frameTags"]] == ["idle", "run", "jump"]
    assert [item["name"] for item in rat["slices"]] == ["hitbox", "feet"]


def content_of(path):
    """What a file shows. Its bytes depend on the version of zlib."""
    if path.suffix == ".aseprite":
        layers = read_aseprite(path.read_bytes(), Selection(split_layers=True))
        return [(part.markup, list(part.frames)) for part in layers]
    with Image.open(path) as image:
        return [(f.size, f.convert("RGBA").tobytes()) for f in ImageSequence.Iterator(image)]


def test_the_sample_art_is_what_its_script_draws(tmp_path):
    subprocess.run([sys.executable, "-m", "sample_assets.draw", tmp_path], cwd=REPO, check=True)
    drawn = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.*"))
    assert len(drawn) > 50
    for path in drawn:
        assert content_of(tmp_path / path) == content_of(REPO / "sample_assets" / path), path


def test_the_wheel_is_typed_and_bakes(game, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPO, check=True)
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "packrat_tasks/py.typed" in archive.namelist()
        archive.extractall(tmp_path / "site")
    game.draw("s", noise(1))
    game.write(
        "dodo.py", "import packrat_tasks as p\nprint(p.__file__)\ntask_a = p.atlas_tasks()\n"
    )
    assert str(tmp_path / "site") in game.shell(PYTHONPATH=str(tmp_path / "site")).output
    game.write("dodo.py", (REPO / "dodo.py").read_text())
    game.assert_equals_clean_build()


@pytest.mark.runs_block("ci.md", "actions/cache", "matrix.shard")
def test_the_github_recipes_pass_actionlint(program):
    recipes = re.findall(r"(?s)```yaml\n(# \.github/.*?)```", (REPO / "docs/ci.md").read_text())
    assert len(recipes) == 2
    for recipe in recipes:
        subprocess.run([program("actionlint"), "-"], input=recipe.encode(), check=True)
