"""The JSON Schema of packrat.toml, and the key tables that are generated with it."""

import json
import re
import runpy
import tomllib
from contextlib import chdir

import pytest
from jsonschema import Draft7Validator
from support.doc_blocks import every_block
from support.game import ATLAS, REPO

from generate_settings.declarations import FILES
from packrat_tasks.base.errors import PackratError
from packrat_tasks.config import settings
from packrat_tasks.config.validation import validate

SCHEMA_FILE, PAGE = "packrat_tasks/packrat.schema.json", "docs/settings.md"
SCHEMA = json.loads((REPO / SCHEMA_FILE).read_bytes())
VALIDATOR = Draft7Validator(SCHEMA)
RULE = f'{ATLAS}[[atlas.a.sprite]]\nmatch = "s"\n'


def loaded(data):
    """What Packrat makes of a config, or None if it refuses it."""
    try:
        return validate("packrat.toml", "/game", data)
    except PackratError:
        return None


def test_the_committed_files_are_what_the_generator_writes(game):
    committed = {name: (REPO / name).read_text("utf-8") for name in (SCHEMA_FILE, PAGE, *FILES)}
    for name in FILES:
        game.write(name, re.sub(r"    padding: .*\n", "", committed[name]))
    game.write(SCHEMA_FILE, "")
    game.write(PAGE, re.sub(r"\| `padding` \|.*\n", "", committed[PAGE]))
    with chdir(game.root):
        runpy.run_module("generate_settings")
    for name, text in committed.items():
        is_current = (game.root / name).read_text("utf-8") == text
        assert is_current, f"{name} is stale: run `python -m generate_settings`"
    Draft7Validator.check_schema(SCHEMA)


def test_it_accepts_the_configs_of_the_project_and_its_docs():
    files = [REPO / "packrat.toml", *REPO.glob("examples/*/packrat.toml")]
    texts = [path.read_text("utf-8") for path in files]
    texts += (block.text for block in every_block() if block.language == "toml")
    configs = [data for data in map(tomllib.loads, texts) if "project" not in data]  # no pyproject
    assert len(configs) > 10
    for data in configs:
        VALIDATOR.validate(data)


@pytest.mark.parametrize(
    ("start", "end", "table"),
    [
        ("", ATLAS, settings.TOP),
        (ATLAS, "", settings.INHERITED),
        (RULE, "", settings.RULE.keys() - {"match"}),
    ],
    ids=["top", "atlas", "rule"],
)
def test_it_judges_each_value_as_packrat_does(start, end, table):
    values = (
        *(
            "true",
            "-1",
            "0",
            "0.5",
            "255",
            "70000",
            "200000",
            '""',
            '"shared"',
            '"best"',
            '"2 GiB"',
        ),
        *('["x"]', "[1, 2]", "[0.5, -1]", "[9, 0]", "[1, 2, 3, 4]"),
    )
    for line in (f"{key} = {value}\n" for key in sorted(table) for value in values):
        data = tomllib.loads(start + line + end)
        assert VALIDATOR.is_valid(data) == bool(loaded(data)), line


def test_its_defaults_change_nothing():
    def defaults(schemas):
        return {key: schema["default"] for key, schema in schemas.items() if "default" in schema}

    top, settings = defaults(SCHEMA["properties"]), defaults(SCHEMA["definitions"])
    assert {"cache_size", "max_size", "formats", "allow_empty"} < {*top, *settings}
    plain = tomllib.loads(ATLAS)
    assert loaded(plain | top | {"defaults": settings}) == loaded(plain)


@pytest.mark.parametrize(
    "config",
    [
        "padding = 1\n" + ATLAS,
        '[defaults]\nsources = "art"\n' + ATLAS,
        ATLAS + "paddng = 1",
        ATLAS + "pivot = [0, 0]",
        ATLAS + 'each = "art/*"',
        ATLAS + "formats = []",
        ATLAS + 'formats = [{ prefix = "a" }]',
        ATLAS + 'formats = [{ format = "c", prefx = "a" }]',
        ATLAS + 'formats = [{ format = "c", prefix = "a-b" }]',
        ATLAS + 'formats = [{ format = "c", suffix = "/x" }]',
        ATLAS + 'formats = [{ format = "aseprite", layout = "list" }]',
        ATLAS + 'formats = [{ format = "template" }]',
        ATLAS + "[[atlas.a.sprite]]\ngrid = 8",
        RULE + "padding = 1",
    ],
)
def test_it_refuses_wrong_keys_and_options(config):
    assert not VALIDATOR.is_valid(tomllib.loads(config))


def test_it_allows_options_and_the_formats_of_plugins():
    own = '{ format = "c", prefix = "ui", suffix = ".hpp" }, { format = "exojs", layout = "hash" }'
    VALIDATOR.validate(
        tomllib.loads(f'{ATLAS}formats = [{own}, "mine", {{ format = "yours", tabs = true }}]')
    )
