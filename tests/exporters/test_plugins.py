"""Formats from an installed distribution, which here is a dist-info folder on the path."""

import csv
import sys
import tomllib

import pytest
from support.doc_blocks import block_of
from support.game import ATLAS, DODO, Game, margin, noise

from packrat_tasks.exporters.custom import plugins

PAGE = "custom-formats.md"
CODE = block_of(PAGE, "acme_csv.py")
CONFIG = ATLAS + 'formats = ["acme-csv"]\n'


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Installs the documented plugin, and can install it again. Runs then load it afresh."""
    folder = Game(tmp_path / "site")
    monkeypatch.syspath_prepend(folder.root)
    monkeypatch.setenv("PYTHONPATH", str(folder.root))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(plugins, "_loaded", {})
    groups = tomllib.loads(block_of(PAGE, "pyproject.toml"))["project"]["entry-points"]
    ((group, entries),) = groups.items()

    def install(code=CODE, version="1.0", name="acme-csv", entries=entries):
        info = f"{name.replace('-', '_')}.dist-info"
        folder.write(f"{info}/METADATA", f"Name: {name}\nVersion: {version}\n")
        lines = [f"[{group}]", *map(" = ".join, entries.items())]
        folder.write(f"{info}/entry_points.txt", "\n".join(lines))
        sys.modules.pop("acme_csv", None)
        return folder.write("acme_csv.py", code)

    install()
    yield install
    sys.modules.pop("acme_csv", None)


@pytest.fixture
def game(game, site):
    game.draw("a;b", margin(noise(1), 2, 2))
    game.configure(CONFIG)
    return game


@pytest.mark.runs_block("custom-formats.md", "# pyproject.toml", "# acme_csv.py")
def test_the_documented_plugin_has_options_and_limits(game):
    game.configure(ATLAS + 'formats = [{ format = "acme-csv", delimiter = ";", suffix = ".s" }]')
    game.doit()
    rows = csv.reader(game.outputs()["a.s"].decode().splitlines(), delimiter=";")
    assert list(rows) == [["a;b", "0", "0", "18", "18"]]
    assert game.doit().outcomes == {"a": "up-to-date"}  # though `csv` ends its lines with CRLF
    game.configure(CONFIG + "rotate = true")
    assert "which readers of acme-csv cannot draw" in game.doit(fails=True).output
    game.set(formats=["acme-cvs"])
    assert "Perhaps you meant `acme-csv`" in game.doit(fails=True).output


def test_its_version_and_its_source_are_inputs(game, site):
    game.doit()
    site(version="1.1")
    assert game.doit()["a"]["reasons"] == ["changed exporter acme-csv"]
    site(CODE.replace("s.name,", "s.name.upper(),"), version="1.1")
    line = game.doit()["a"]
    assert (line["decoded"], line["written"]) == (0, ["a.csv", "a.manifest.json"])
    assert game.outputs()["a.csv"].startswith(b"A;B")


def test_so_are_the_other_modules_of_its_package(game, site, monkeypatch):
    package = site(entries={"acme-csv": "acme.main:FORMAT"}).with_name("acme")
    package.mkdir()
    (package / "main.py").write_text(CODE)
    for text, outcome in (("", "baked"), ("", "up-to-date"), ("EDITED = True", "baked")):
        (package / "helper.py").write_text(text)
        assert game.doit().outcomes == {"a": outcome}
        del sys.modules["acme"], sys.modules["acme.main"]


def test_a_built_in_name_is_never_looked_up(game, site):
    site("raise SystemExit", entries={"c": "acme_csv:FORMAT"})
    game.set(formats=["c"])
    game.doit()
    assert "a.h" in game.outputs()


def test_it_works_in_spawned_processes_beside_a_template(game):
    game.write("t.txt.j2", "{{ atlas.name }}")
    formats = '[defaults]\nformats = ["acme-csv", { format = "template", file = "t.txt.j2" }]\n'
    game.configure(formats + ATLAS + ATLAS.replace(".a]", ".b]"))
    spawn = "import multiprocessing\nmultiprocessing.set_start_method('spawn', force=True)\n"
    game.write("dodo.py", spawn + DODO)
    assert game.shell("-n", "2").outcomes == {"a": "baked", "b": "baked"}
    game.write("dodo.py", DODO)
    game.assert_equals_clean_build()


@pytest.mark.parametrize("helpers_can_load_it", [True, False])
def test_it_works_with_helper_processes(game, site, monkeypatch, helpers_can_load_it):
    log = game.root.parent / "loads"
    start = f"import sys\nopen({str(log)!r}, 'a').write(str(sys.flags.no_site))\nprint('noise')\n"
    site(start + CODE + f"assert {helpers_can_load_it} or not sys.flags.no_site\n")
    monkeypatch.setattr("packrat_tasks.bake.prebake._SECONDS", 0)
    game.configure("".join(CONFIG.replace(".a]", f".{name}]") for name in "abcdefgh"))
    assert list(game.doit(PACKRAT_JOBS="2").outcomes.values()) == ["baked"] * 8
    assert "1" in log.read_text()
    game.assert_equals_clean_build()


YIELD = "yield page.name, text.getvalue()"
FAULTS = [
    ("import csv", "import absent", "cannot be loaded at acme_csv.py:2: ModuleNotFoundError"),
    ("import csv", "import", "cannot be loaded: SyntaxError"),
    ("FORMAT =", "OTHER =", "cannot be loaded: AttributeError"),
    ("= Format(", "= dict(", "is a dict, not a packrat_tasks.plugin.Format"),
    ('".csv"', '"/../x"', "has the suffix '/../x'"),
    ('{"delimiter": ","}', '{"suffix": ","}', "has an option named 'suffix'"),
    ('{"delimiter": ","}', '{"delimiter": 1}', "neither text nor true or false"),
    ('"trim":', '"trm":', "limits 'trm'"),
    ('"trim": [False]', '"trim": False', "not a list of values"),
    ('"trim": [False]', '"trim": ["no"]', "limits 'trim' to 'no'"),
    (YIELD, "raise ValueError('too many')", "failed at acme_csv.py:13: ValueError: too many."),
    (YIELD, "raise SystemExit(0)", "failed at acme_csv.py:13: SystemExit"),
    (YIELD, "yield '../a', ''", "may not write '../a' for the atlas `a`"),
    (YIELD, "yield 'a_2', ''", "may not write 'a_2'"),
    (YIELD, "yield from [('a', '')] * 2", "wrote 'a' twice"),
    (YIELD, "yield 'a', b''", "not a name and a text"),
    (YIELD, "yield 'a', '\\ud800'", "text that is not Unicode"),
]


def test_a_fault_is_one_error_that_names_the_plugin_and_keeps_the_outputs(game, site):
    game.doit()
    good = game.outputs()
    for old, new, message in FAULTS:
        site(CODE.replace(old, new))
        (error,) = game.doit(fails=True).errors
        assert error.startswith("error: acme-csv 1.0: its format `acme-csv` ")
        assert message in error
        assert game.outputs() == good


def test_two_plugins_cannot_share_a_name(game, site):
    site(name="rival")
    assert "is registered by rival 1.0 too" in game.doit(fails=True).errors[0]


def test_a_plugin_declares_what_its_engine_needs_of_pages_for_the_gpu(game, site):
    needs = 'gpu_limits={"image": ["bc3.ktx"]}, mipmap_limits={"square": [True]}, '
    site(CODE.replace("limits=", needs + "limits="))
    game.configure(CONFIG + 'image = "bc3"')
    game.doit()
    assert "a.bc3.ktx" in game.outputs()
    game.configure(CONFIG + 'image = "astc"')
    assert 'acme-csv cannot load. Use "bc3" or "png"' in game.doit(fails=True).output
    game.configure(CONFIG + 'image = "bc3"\nmipmaps = true\nsquare = false')
    assert "square = false, which readers of acme-csv" in game.doit(fails=True).output
