"""packrat.toml and the Python API."""

import os
from fractions import Fraction
from pathlib import PureWindowsPath

import numpy as np
import pytest
from support.game import ATLAS, REPO, noise

import packrat_tasks
from packrat_tasks import Atlas, Project, exporters
from packrat_tasks.config import load_file, load_project
from packrat_tasks.exporters.formats import json_array
from packrat_tasks.model.settings import Workspace

RULE = f'{ATLAS}[[atlas.a.sprite]]\nmatch = "s"\n'


@pytest.fixture(autouse=True)
def _art(game):
    game.draw("s", noise(1))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (ATLAS + "paddng = 1", "unknown key `atlas.a.paddng`. Perhaps you meant `padding`."),
        (ATLAS + "max-size = 1", "Perhaps you meant `max_size`."),
        (ATLAS + "polygons = true", "unknown key `atlas.a.polygons`"),
        (ATLAS + "padding = -1", "`atlas.a.padding` cannot be -1. Use a whole number from 0 to"),
        (ATLAS + "padding = true", "`atlas.a.padding` cannot be true"),
        (ATLAS + "padding = 1.5", "`atlas.a.padding` cannot be 1.5"),
        (ATLAS + "padding = nan", "`atlas.a.padding` cannot be NaN"),
        (ATLAS + "rotate = 1", "cannot be 1. Use true or false."),
        (ATLAS + 'alpha = "blead"', 'Use "auto", "clear", "keep", "bleed" or "premultiply".'),
        (ATLAS + "max_size = [1, 2, 3]", "[width, height]"),
        (ATLAS + "max_size = 1000000", "from 1 to 32768"),
        (ATLAS + 'formats = ["json"]', 'unknown format "json"'),
        (ATLAS + "formats = []", "`atlas.a.formats` is empty"),
        (ATLAS + 'formats = ["c", "c"]', "both end in .h"),
        (ATLAS + 'formats = [{ format = "c", suffix = ".PNG" }]', "c and the pages both end in"),
        (ATLAS + 'formats = [{ format = "c", suffix = "/../x" }]', "suffix` cannot be"),
        (ATLAS + 'formats = [{ format = "c", prefix = "a-b" }]', "Use a C identifier."),
        (ATLAS + 'formats = [{ format = "c", prefx = "a" }]', "Perhaps you meant `prefix`."),
        (ATLAS + 'formats = [{ prefix = "a" }]', "has no `format`"),
        (ATLAS + 'output = "x"', "`atlas.a.output` is out of place. Move it to the top"),
        (ATLAS + 'each = "art/*"', "both `sources` and `each`"),
        (ATLAS + "pivot = [0, 0]", "is out of place. Move it under [[atlas.NAME.sprite]]"),
        (RULE + "padding = 1", "`atlas.a.sprite.padding` is out of place"),
        (RULE + "nineslice = 1", "Perhaps you meant `nine_slice`."),
        (RULE + "pivot = [nan, 0]", "`atlas.a.sprite.pivot` cannot be [NaN, 0]"),
        (RULE + "pivot = [true, 0]", "cannot be [true, 0]"),
        (RULE + "pivot = [16, 32]", "Use [x, y] in fractions of the sprite's size"),
        (RULE + "nine_slice = [1, 2]", "Use [left, top, right, bottom] in pixels"),
        (RULE + "nine_slice = [1, 2, 3, -4]", "each a whole number from 0"),
        (RULE + "grid = [0, 8]", "`atlas.a.sprite.grid` cannot be [0, 8]"),
        (RULE + "duration = 0.1", "`atlas.a.sprite.duration` cannot be 0.1"),
        ("padding = 1\n" + ATLAS, "`padding` is out of place"),
        ('[defaults]\nsources = ["art"]\n' + ATLAS, "`defaults.sources` is out of place"),
        ('[atlas.a]\nsource = ["art"]', "Perhaps you meant `sources`."),
        ('[atlases.a]\nsources = ["art"]', "Perhaps you meant `atlas`."),
        ('[atlas]\nsources = ["art"]', "`atlas.sources` is not an atlas's table"),
        ('[[atlas]]\nsources = ["art"]', "`atlas` must be a table"),
        ('[atlas.a.b]\nsources = "art"', '[atlas."a/b"]'),
        ("[atlas.a]", "`atlas.a` lists no art"),
        ("", "there is no atlas"),
        ("[atlas.a]\nsources = [1]", "`atlas.a.sources` cannot be [1]"),
        ('[atlas.a]\nsources = ["art\\tiles"]', 'Write paths with "/"'),
        ('[atlas.a]\nsources = ["art\\ui"]', 'Write paths with "/"'),
        ('[atlas.a]\nsources = "art\\"', 'Write paths with "/"'),
        (ATLAS + 'layers = "body\\back"', 'Write paths with "/"'),
        (ATLAS + '[[atlas.a.sprite]]\nmatch = "ui\\tab"', 'Write paths with "/"'),
        (ATLAS + 'formats = [{ format = "template", file = "a\\t.j2" }]', 'Write paths with "/"'),
        ("[atlas.a]\nsources = [\u201cart\u201d]", "(at line 2, column 12). Use straight quotes"),
        (ATLAS + "padding =\u00a01", "Remove the invisible character U+00A0."),
        (ATLAS + "alpha = bleed", "Put text in quotes."),
        ("[atlas.caf\u00e9]", "Put the name in quotes"),
        (ATLAS + "<<<<<<< HEAD", "Resolve the merge conflict."),
        (ATLAS + "padding = 1,5", "Correct `padding = 1,5`."),
        (ATLAS + 'source_scale = "0,5"', 'cannot be "0,5". Use a number'),
        pytest.param(ATLAS + f"padding = {'9' * 5000}", "is not valid TOML", id="digits"),
        ("output = 'C:\\game'\n" + ATLAS, "`output` is on the Windows drive C:"),
        (ATLAS + "rotate = True", "in lower case"),
        (ATLAS.encode() + b"# caf\xe9", "line 3 is not UTF-8"),
        ('output = "x"\ncache = "./x/"\n' + ATLAS, "`output` and `cache` are one folder"),
    ],
)
def test_a_fault_is_named_with_its_mend(game, config, message):
    game.configure(config)
    (error,) = game.doit(fails=True).errors
    assert error.startswith("error: packrat.toml: ")
    assert message in error


def test_all_faults_are_named_together(game):
    game.configure('[defaults]\nbordr = 1\n[atlas.a]\nsources = 3\ntrim = "x"\n[atlas.b]\n')
    assert len(game.shell(fails=True).errors) == 4


def test_a_missing_config_says_what_to_write(game):
    (game.root / "packrat.toml").unlink()
    assert "packrat.toml: there is no such file" in game.doit(fails=True).errors[0]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("PACKRAT_JOBS", "0"),
        pytest.param("PACKRAT_JOBS", "9" * 5000, id="digits"),
        ("PACKRAT_NO_CACHE", "2"),
        ("PACKRAT_OUTPUT", "build\tiles"),
    ],
)
def test_a_wrong_variable_is_named(game, variable, value):
    (error,) = game.doit(fails=True, **{variable: value}).errors
    assert f"`{variable}` cannot be" in error


@pytest.mark.parametrize(
    "names",
    [["level", "level_1"], ["Ui", "ui"], ["ui", "ui.manifest"], ["a=b"], ["_x"], ["a*"], ["../up"]],
)
def test_atlas_names_that_cannot_work_are_refused_at_load(game, names):
    game.configure("".join(f'[atlas."{name}"]\nsources = "art"\n' for name in names))
    (error,) = game.doit("list", fails=True).errors
    assert all(f"`{name}`" in error for name in names)


def test_names_from_each_are_checked_too(game):
    game.draw("level/s", noise(1))
    game.draw("level_2/s", noise(1))
    game.configure('[atlas.a]\neach = "art/l*"\n')
    (error,) = game.doit("list", fails=True).errors
    assert "(art/level)" in error
    assert "(art/level_2)" in error


def test_names_that_only_look_alike_are_fine(game):
    names = ["level", "level_0", "level_01", "level_1x", "zone_1", "zone_2", "level/1", "a b"]
    names += [] if os.name == "nt" else ["a b:c"]
    game.configure("".join(f'[atlas."{name}"]\nsources = "art"\n' for name in names))
    assert list(game.doit().outcomes) == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_config_is_read_as_it_was_saved_and_typed(game, encoding):
    text = "# caf\u00e9\r\n[atlas.a]\r\nsources = '.\\art\\'\r\nformats = 'C'\r\nalpha = 'Keep'\r\n"
    game.configure(text.encode(encoding))
    game.doit()
    assert sorted(game.outputs()) == ["a.h", "a.manifest.json", "a.png"]


def loaded(game, config):
    game.configure(config)
    return load_file("packrat.toml", str(game.root))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('padding = " 3"', "padding = 3"),
        ('max_size = ["64", 32.0]', "max_size = [64, 32]"),
        ('scales = "0.5"', "scales = [0.5]"),
        ('rotate = "True"', "rotate = true"),
        ('budget = { bytes = "2.01 MB" }', "budget = { bytes = 2_010_000 }"),
        ('split_layers = "false"', "split_layers = false"),
        ("exclude = ['.\\art\\old\\', 'drafts/']", 'exclude = ["art/old", "drafts"]'),
        ("sprite = { match = 'ui\\*' }", 'sprite = [{ match = ["ui/*"] }]'),
        (
            'formats = { format = "Godot", version = 3, textures = "All" }',
            'formats = [{ format = "godot", version = "3", textures = "all" }]',
        ),
        (
            "formats = { format = 'template', file = '.\\art\\t.lua.j2' }",
            'formats = { format = "template", file = "art/t.lua.j2" }',
        ),
    ],
)
def test_a_value_that_can_mean_only_one_thing_is_taken(game, typed, meant):
    assert repr(loaded(game, ATLAS + typed)) == repr(loaded(game, ATLAS + meant))


def test_a_decomposed_name_is_the_composed_one(game):
    config = '[atlas."caf\u00e9"]\nsources = "art"\nsprite = { match = "s" }'
    assert loaded(game, config.replace("\u00e9", "e\u0301")) == loaded(game, config)


@pytest.mark.parametrize("form", ["{} ", '"{}"', "'{}'\r"])
def test_variables_as_windows_and_env_files_leave_them(game, monkeypatch, form):
    values = {"OUTPUT": ".\\out\\ui\\", "REMOTE": "s3://b/x", "REMOTE_MODE": "Write", "JOBS": "3"}
    for name, value in (values | {"SHARD": "2/8", "NO_CACHE": "TRUE", "CACHE": ""}).items():
        monkeypatch.setenv(f"PACKRAT_{name}", form.format(value))
    workspace, _ = loaded(game, ATLAS)
    folders = (str(game.root / name) for name in ("out/ui", ".packrat"))
    how = {"remote": "s3://b/x", "writes_remote": True, "trust_cache": False}
    how |= {"output_is_configured": False, "configured_outputs": (str(game.out),)}
    assert workspace == Workspace(
        "packrat.toml", str(game.root), *folders, **how, shard=(2, 8), jobs=3
    )


def test_python_takes_the_same_forms_and_its_own(game):
    numbers = {"padding": np.int64(3), "scales": Fraction(1, 2), "rotate": "true"}
    atlas = Atlas("a", PureWindowsPath("art\\ui\\"), alpha="Keep", exclude="./old/", **numbers)
    workspace, recipes = load_project(
        Project(atlas, output="out\\"), str(game.root), "packrat.toml"
    )
    assert (workspace, recipes) == loaded(
        game,
        'output = "out"\n[atlas.a]\nsources = ["art/ui"]\nexclude = ["./old"]\n'
        'alpha = "keep"\npadding = 3\nscales = [0.5]\nrotate = true',
    )


def test_an_atlas_replaces_its_defaults_lists_included(game):
    game.configure(
        '[defaults]\nformats = ["json-array", "c"]\nborder = 2\n'
        '[atlas.a]\nsources = "art"\nformats = ["json-array"]\n'
        '[atlas.b]\nsources = "art"\nborder = 0\n'
    )
    game.doit()
    assert [name for name in game.outputs() if name.endswith(".h")] == ["b.h"]
    assert (game.read("a").sizes, game.read("b").sizes) == ([(20, 20)], [(16, 16)])


def test_variables_move_the_output_and_the_cache(game, tmp_path):
    game.doit(PACKRAT_OUTPUT=str(tmp_path / "out"), PACKRAT_CACHE=str(tmp_path / "cache"))
    assert (tmp_path / "out/a.png").exists()
    assert list((tmp_path / "cache").glob("*.sqlite"))
    assert not {"build", ".packrat"} & {path.name for path in game.root.iterdir()}


def python_dodo(project):
    imports = "from pathlib import Path\nfrom packrat_tasks import Atlas, Project, atlas_tasks\n"
    return f"{imports}task_atlas = atlas_tasks({project})\n"


def test_python_gives_what_toml_gives(game):
    game.bake(border=3, formats=["json-array", "c"])
    expected = game.outputs()
    atlas = 'Atlas("a", sources=[Path("art")], formats=("json-array", {"format": "c"}))'
    game.write("dodo.py", python_dodo(f'Project([{atlas}], output="py", defaults={{"border": 3}})'))
    game.shell()
    game.out = game.root / "py"
    actual = game.outputs()
    assert b'"config": "dodo.py:task_atlas"' in actual.pop("a.manifest.json")
    assert actual == {name: data for name, data in expected.items() if "manifest" not in name}


@pytest.mark.parametrize(
    ("atlases", "message"),
    [
        ('Atlas("a", "art", paddng=1)', "Perhaps you meant `padding`"),
        ('Atlas("a", "art", padding=object())', "`atlas.a.padding` cannot be"),
        ('Atlas("a", "art"), Atlas(Path("a"), "art")', "two atlases are named `a`"),
        ('"art"', "`atlases` holds a str, not an Atlas"),
        ('Atlas("a", "art\\tiles")', 'Write paths with "/"'),
    ],
)
def test_python_goes_through_the_same_validation(game, atlases, message):
    game.write("dodo.py", python_dodo(f"Project(atlases=[{atlases}])"))
    (error,) = game.doit(fails=True).errors
    assert error.startswith("error: dodo.py")
    assert message in error


def test_a_format_binds_the_settings(game, monkeypatch):
    strict = json_array.EXPORTER._replace(limits={"trim": (False,), "rotate": (False,)})
    monkeypatch.setattr(json_array, "EXPORTER", strict)
    assert "'trim': False" in game.doit("info", "atlas:a", fails=True).output
    game.set(rotate=True)
    (error,) = game.doit(fails=True).errors
    assert "rotate = true, which readers of json-array cannot draw" in error


def test_every_format_is_documented():
    page = (REPO / "docs/formats.md").read_text()
    assert not [name for name in exporters.FORMATS if f"`{name}`" not in page]


def test_the_public_names():
    assert packrat_tasks.__all__ == ["Atlas", "Project", "atlas_tasks"]
