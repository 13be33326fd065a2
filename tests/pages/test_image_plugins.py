"""Image types from the entry points `packrat.images`."""

import json
import sys
import tomllib

import pytest
from support.doc_blocks import block_of
from support.game import ATLAS, Game, noise, rgba

from packrat_tasks.pages.decode import decode_page
from packrat_tasks.pages.encode import plugins

PAGE = "custom-formats.md"
CODE = block_of(PAGE, "acme_tga.py")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs the documented plugin, and can install it again."""
    folder = Game(tmp_path / "site")
    monkeypatch.syspath_prepend(folder.root)
    monkeypatch.setenv("PYTHONPATH", str(folder.root))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(plugins, "_loaded", {})
    project = tomllib.loads(block_of(PAGE, "acme-tga/pyproject.toml"))["project"]
    ((group, entries),) = project["entry-points"].items()
    lines = [f"[{group}]", *map(" = ".join, entries.items())]

    def install(code=CODE, version="1.0"):
        folder.write("acme_tga.dist-info/METADATA", f"Name: acme-tga\nVersion: {version}\n")
        folder.write("acme_tga.dist-info/entry_points.txt", "\n".join(lines))
        folder.write("acme_tga.py", code)
        sys.modules.pop("acme_tga", None)

    install()
    yield install
    sys.modules.pop("acme_tga", None)


@pytest.fixture
def game(game, install):
    game.draw("hero", noise(1))
    game.set(image="acme-tga")
    return game


@pytest.mark.runs_block("custom-formats.md", "# acme-tga/pyproject.toml", "# acme_tga.py")
def test_the_documented_plugin_is_baked_checked_and_unpacked(game):
    game.set(image="acme-tga", page_link="/img/")
    game.doit()
    assert (rgba(game.out / "a.tga") == noise(1)).all()
    assert json.loads(game.outputs()["a.json"])["meta"]["image"] == "/img/a.tga"
    game.packrat("unpack", "build/atlases/a.json", "loose")
    assert (rgba(game.root / "loose/hero.png") == noise(1)).all()
    game.draw("hero", noise(2))
    assert "changed hero" in game.packrat("check", fails=True).output
    game.doit()
    game.assert_equals_clean_build()


def test_its_version_and_its_source_are_in_the_key(game, install):
    game.doit()
    assert game.doit().outcomes == {"a": "up-to-date"}
    install(version="1.1")
    assert game.doit()["a"]["bands_encoded"] == 1
    install(CODE.replace("file.getvalue()", 'file.getvalue() + b"!"'), "1.1")
    game.doit()
    assert game.outputs()["a.tga"].endswith(b"!")


def test_it_can_read_its_own_pages(game, install):
    code = CODE.replace("file.getvalue()", 'b"ACME" + image.tobytes()')
    read = "lambda data: Image.frombytes('RGBA', (16, 16), data[4:])"
    install("from PIL import Image\n" + code.replace("lossless=True", f"decode={read}"))
    game.doit()
    assert decode_page(game.outputs()["a.tga"]).tobytes() == noise(1).tobytes()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("import io", "import absent", "cannot be loaded at acme_tga.py:2: ModuleNotFoundError"),
        ("return file.getvalue()", "return 1 / 0", "failed at acme_tga.py:10: ZeroDivisionError"),
        ("return file.getvalue()", "return None", "gave None in place of a file's bytes"),
        ('".tga"', '"tga"', "has the extension 'tga'"),
        ('".tga"', '".json"', "would both be a.json"),
        ("ImageType(", "dict(", "is a dict, not a packrat_tasks.plugin.ImageType"),
    ],
)
def test_a_faulty_plugin_is_one_error(game, install, old, new, said):
    install(CODE.replace(old, new))
    (error,) = game.doit(fails=True).errors
    assert said in error
    assert not game.outputs()


def test_an_atlas_that_does_not_use_it_never_imports_it(game):
    game.configure(ATLAS)
    game.doit()
    assert "acme_tga" not in sys.modules
