"""The recipes of CONTRIBUTING.md, followed in a copy of the package."""

import re
import shutil
import struct

from support.doc_blocks import DOCS, every_block, prose
from support.game import REPO, noise

PAGE = "../CONTRIBUTING.md"
# The words of a step, and the file and the place where they go.
ENTRIES = {
    '"tsv": "tsv"': ("exporters/__init__.py", "FORMATS = {"),
    '"Farbfeld": rb"farbfeld"': ("sources/decode/images/sniff.py", "_READABLE = {"),
    '"ff"': ("sources/find/discovery.py", "ART = frozenset(\n    ("),
}


def test_a_new_source_type_bakes_to_a_new_format(game, tmp_path):
    package = shutil.copytree(REPO / "packrat_tasks", tmp_path / "site/packrat_tasks")
    for block in every_block(PAGE):
        (package.parent / re.match(r"# (\S+)", block.text)[1]).write_text(block.text)
    for words, (file, place) in ENTRIES.items():
        assert f"`{words}`" in prose(DOCS / PAGE)
        text = (package / file).read_text("utf-8")
        (package / file).write_text(text.replace(place, f"{place}{words}, "), "utf-8")

    pixels = noise(1, 5, 3)
    file = b"farbfeld" + struct.pack(">II", 5, 3) + pixels.repeat(2).tobytes()
    game.set(formats=["json-array", "tsv"])
    game.write("art/s.ff", file[:-1])
    (error,) = game.shell(fails=True, PYTHONPATH=str(package.parent)).errors
    assert "art/s.ff: the Farbfeld data is cut off" in error
    game.write("art/s.ff", file)
    game.shell(PYTHONPATH=str(package.parent))
    assert (game.read()["s"] == pixels).all()
    assert game.outputs()["a.tsv"] == b"s\t0\t0\t5\t3\n"
