"""What the manual shows of Packrat's output is what Packrat prints and writes."""

import json
import re
import shlex
import shutil
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest
from support.aseprite_files import animation
from support.doc_blocks import block_of, block_with, blocks
from support.game import REPO, let_timestamps_age, margin, noise

UI = '[atlas.ui]\nsources = "art/ui"\n'

pytestmark = pytest.mark.trial


def masked(text, pattern):
    return re.sub(pattern, "N", text)


def assert_session(game, shown, *, fails=False):
    """`shown` is a prompt with a `packrat` command, and all that it prints."""
    command, _, output = shown.removeprefix("$ packrat ").partition("\n")
    assert game.packrat(*shlex.split(command), fails=fails).output == output


@pytest.fixture
def ui(game):
    game.configure(UI)
    game.draw("ui/ok", noise(1))
    return game


@pytest.mark.runs_block("formats.md", '"spriteSourceSize"')
def test_a_json_array(game):
    game.draw("ui/hero", margin(noise(1, 10, 6), 2, 1, 4, 5))
    game.configure(UI + "rotate = true\nborder = 2\nmax_size = [10, 14]\n")
    game.doit()
    shown = block_with("formats.md", '"spriteSourceSize"')
    assert json.loads(game.outputs()["ui.json"]) == json.loads(shown)


@pytest.mark.runs_block("formats.md", "typedef struct")
def test_the_c_declarations(ui):
    ui.configure(UI + 'formats = "c"\n')
    ui.doit()
    header = ui.outputs()["ui.h"].decode()
    struct, _, constants = block_with("formats.md", "typedef struct").partition("\n\n")
    assert struct in header
    shown = re.findall(r"static const (\w+) +(.*?);", constants)
    declared = [(kind, name) for kind, names in shown for name in names.split(", ")]
    assert re.findall(r"static const (\w+) (\S+) =", header) == declared


@pytest.mark.runs_block("formats.md", '"xxh128"')
def test_a_manifest(ui):
    ui.doit()
    written, shown = ui.outputs()["ui.manifest.json"].decode(), block_with("formats.md", '"xxh128"')
    figures = r'(?<="size": )\d+|[0-9a-f]{32}'
    assert masked(written, figures) == masked(shown, figures)


@pytest.mark.runs_block("shipping.md", '"names": {')
def test_a_manifests_names(ui):
    ui.configure(UI + "hashed_names = true\n")
    ui.doit()
    written, shown = (
        ui.outputs()["ui.manifest.json"].decode(),
        block_with("shipping.md", '"names":'),
    )
    varying = r"\s|[0-9a-f]{12}"
    assert re.sub(varying, "", shown) in re.sub(varying, "", written)


@pytest.mark.runs_block("aseprite.md", '"image": "../')
def test_the_paths_of_sheets(game):
    shutil.copytree(REPO / "sample_assets", game.root / "sample_assets")
    game.configure(block_with("aseprite.md", "sample_assets/characters"))
    game.doit()
    for line in block_with("aseprite.md", '"image": "../').splitlines():
        path, _, held = line.partition(" ")
        assert held.strip().encode() in game.outputs()[path]


@pytest.mark.runs_block("doit.md", '"outcome"')
def test_a_line_of_the_report(ui):
    for n in range(11):
        ui.draw(f"ui/s{n}x", noise(n, 40, 40))
    let_timestamps_age()
    ui.doit()
    ui.draw("ui/ok", noise(2))
    line, shown = ui.doit()["ui"], json.loads(block_with("doit.md", '"outcome"'))
    assert list(line) == list(shown)
    counts = dict.fromkeys(["sources", "decoded", "bands", "seconds"])
    assert line | counts == shown | counts


@pytest.mark.runs_block("hot-reload.md", "event: atlas")
def test_the_stream(ui, watch):
    def shape(data):
        """Hashes and wording aside."""
        if "errors" in data:
            return data | {"errors": [list(error) for error in data["errors"]]}
        return data | {"revision": "", "files": list(data["files"]), "names": ""}

    text = block_with("hot-reload.md", "event: atlas").replace(", …}", "}")
    shown = {kind: json.loads(data) for kind, data in re.findall(r"event: (.*)\ndata: (.*)", text)}
    watcher = watch(ui, "--serve", "0")
    with build_opener(ProxyHandler({})).open(watcher.url + "events", timeout=60) as stream:

        def first(kind, wanted):
            events = (next(stream) for line in stream if line == f"event: {kind}\n".encode())
            return next(filter(wanted, (json.loads(e.removeprefix(b"data:")) for e in events)))

        first("state", bool)
        ui.draw("ui/ok", noise(2))
        assert shape(first("atlas", bool)) == shape(shown["atlas"])
        ui.write("art/ui/ok.png", "no picture")
        status = first("status", lambda data: data["errors"] and not data["building"])
        assert shape(status) == shape(shown["status"])


@pytest.mark.runs_block("report.md", "Costliest sprites")
def test_the_reports_tables(game):
    """Encoded sizes may change with any release, so sizes are left out."""
    shutil.copytree(REPO / "sample_assets", game.root / "sample_assets")
    game.configure(
        '[atlas.ui]\nsources = ["sample_assets/ui", "sample_assets/items/cheese.png"]\n'
        'scales = [1, 2]\nimage = ["webp", "png"]\nbudget = { bytes = "24 KiB" }\n'
        '[atlas.items]\nsources = "sample_assets/items"\n'
    )
    sizes = r" +[\d.]+ (KiB|bytes)"
    start, _, end = masked(block_with("report.md", "Costliest sprites"), sizes).partition("  …\n")
    printed = masked(game.packrat("report").output, sizes)
    assert (printed[: len(start)], printed[-len(end) :]) == (start, end)


@pytest.mark.runs_block("stable.md", "version 1")
def test_a_lock(game):
    lock = game.write("packrat-layouts/a.lock", shown := block_with("stable.md", "version 1"))
    game.write("art/hero.aseprite", animation([noise(1, 16, 24)] * 2))
    game.draw("ui/ok", noise(2, 30, 40))
    baked = game.bake(stable=True, rotate=True)
    assert lock.read_text() == shown
    assert baked.records["hero_0001"]["rotated"]
    assert baked.records["ui/ok"]["frame"] == {"x": 0, "y": 18, "w": 30, "h": 40}


@pytest.mark.runs_block("stable.md", "$ packrat check")
def test_a_check(game):
    """One column of sprites by height, in which only the shortest is displaced."""
    game.configure(UI + "max_size = [16, 200]\n")
    for name, height in (("buttons/ok", 40), ("cursor", 30), ("panel", 20)):
        game.draw(f"ui/{name}", noise(height, 16, height))
    game.doit()
    (game.art / "ui/cursor.png").unlink()
    game.draw("ui/buttons/help", noise(1, 16, 25))
    game.draw("ui/buttons/ok", noise(2, 16, 40))
    assert_session(game, block_with("stable.md", "$ packrat check"), fails=True)


@pytest.mark.runs_block("unpack.md", "$ packrat unpack")
def test_an_unpacking(game):
    shown = block_with("unpack.md", "$ packrat unpack")
    for n in range(int(re.search(r"(\d+) sprites", shown)[1])):
        game.draw(f"../lost/s{n}x", noise(n, 4, 4))
    game.configure(
        'output = "old"\n[atlas.ui]\nsources = "lost"\nkeep_extension = true\n'
        'sprite = [{ match = "*", pivot = [0.5, 1] }]\n'
    )
    game.doit()
    assert_session(game, shown)


@pytest.mark.runs_block("unpack.md", "error: ui.json")
def test_a_descriptors_error(game):
    game.draw("../ui", noise(1))
    frames = {"hero": {"frame": {"x": 1.5, "y": 0, "w": 4, "h": 4}}}
    game.write("ui.json", json.dumps({"frames": frames, "meta": {"image": "ui.png"}}))
    run = game.packrat("unpack", "ui.json", "out", fails=True)
    assert run.output == block_with("unpack.md", "error: ui.json")


@pytest.mark.runs_block("custom-formats.md", "error: sprites.lua")
def test_a_templates_error(ui):
    page, file = "custom-formats.md", "sprites.lua.j2"
    ui.write(file, block_of(page, file).replace("s.name", "s.nmae"))
    ui.configure(UI + f'formats = [{{ format = "template", file = "{file}" }}]\n')
    assert ui.doit(fails=True).errors == block_with(page, f"error: {file}").splitlines()


@pytest.mark.runs_block("custom-formats.md", "error: acme-csv")
def test_a_plugins_error(ui):
    page, last = "custom-formats.md", "yield page.name, text.getvalue()"
    code = block_of(page, "acme_csv.py").replace(last, 'raise ValueError("too many pages")')
    ui.write("acme_csv.py", code)
    ui.write("acme_csv.dist-info/METADATA", "Name: acme-csv\nVersion: 1.0\n")
    ui.write("acme_csv.dist-info/entry_points.txt", "[packrat.exporters]\nacme-csv=acme_csv:FORMAT")
    ui.configure(UI + 'formats = "acme-csv"\n')
    assert ui.shell(fails=True).errors == block_with(page, "error: acme-csv").splitlines()


@pytest.mark.runs_block("ci.md", "fallback_keys", "CI_NODE_INDEX")
def test_the_gitlab_recipes_fit_gitlabs_schema(game, program):
    recipes = [block for block in blocks("ci.md") if block.startswith("# .gitlab-ci.yml")]
    files = [game.write(f"{n}.yml", recipe) for n, recipe in enumerate(recipes)]
    schema = ["--builtin-schema", "vendor.gitlab-ci"]
    subprocess.run([program("check-jsonschema"), *schema, *files], check=True)
