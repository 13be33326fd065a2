"""The examples of CONTRIBUTING.md, followed in a copy of the package."""

import ast
import json
import os
import re
import shutil
import struct
import subprocess
import sys

import pytest
from support.doc_blocks import every_block
from support.game import REPO, noise, rgba


def add_row(module, table, row):
    """Make a row the first of a table, which is a variable or an entry of a dictionary."""
    tree, tables = ast.parse(module.read_text("utf-8")), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            tables[ast.unparse(node.targets[0])] = node.value
        elif isinstance(node, ast.Dict):
            keys = (json.dumps(getattr(key, "value", None)) for key in node.keys)
            tables.update(zip(keys, node.values, strict=True))
    lines = module.read_text("utf-8").splitlines(keepends=True)
    lines.insert(tables[table].lineno, row)
    module.write_text("".join(lines), "utf-8")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    for folder in ("packrat_tasks", "generate_settings", "docs"):
        shutil.copytree(REPO / folder, site / folder)
    for block in every_block("../CONTRIBUTING.md"):
        file, table, text = re.match(
            r"(?s)# ([\w/.]+)(?:, in ([^\n]+))?\n(.*)", block.text
        ).groups()
        if table:
            add_row(site / file, table, text)
        else:
            (site / file).write_text(text, "utf-8")
    generate = [sys.executable, "-m", "generate_settings"]
    subprocess.run(generate, cwd=site, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    return site


def farbfeld(pixels):
    return b"farbfeld" + struct.pack(">II", *pixels.shape[1::-1]) + pixels.repeat(2).tobytes()


def test_a_new_source_type_packer_image_type_setting_and_format_work_together(game, site):
    wide, tall, env = noise(1, 5, 3), noise(2, 2, 4), {"PYTHONPATH": str(site)}
    new = {"packer": "rows", "image": "tga", "formats": ["tsv", "json-array"]}
    game.set(**new)
    game.write("art/s.ff", farbfeld(wide)[:-1])
    game.write("art/t.ff", farbfeld(tall))
    (error,) = game.shell(fails=True, **env).errors
    assert "art/s.ff: the Farbfeld data is cut off" in error

    game.write("art/s.ff", farbfeld(wide))
    game.shell(**env)
    assert (game.read()["s"] == wide).all()
    assert (game.read()["t"] == tall).all()
    compressed = game.outputs()
    assert compressed["a.tsv"] == b"s\t0\t0\t5\t3\nt\t7\t0\t2\t4\n"

    page = rgba(game.out / "a.tga")
    game.set(**new, run_length=False)
    assert game.shell(**env)["a"]["reasons"] == ["changed setting run_length"]
    assert game.outputs()["a.tga"] != compressed["a.tga"]
    assert (rgba(game.out / "a.tga") == page).all()


def test_the_generator_declares_and_documents_them(site):
    assert "run_length: bool" in (site / "packrat_tasks/config/api.py").read_text("utf-8")
    assert "| `run_length` | `true` |" in (site / "docs/settings.md").read_text("utf-8")
    schema = json.loads((site / "packrat_tasks/packrat.schema.json").read_bytes())["definitions"]
    assert "rows" in schema["packer"]["enum"]
    assert "tga" in schema["image"]["anyOf"][0]["anyOf"][0]["enum"]
    assert "tsv" in schema["format"]["anyOf"][0]["enum"]
