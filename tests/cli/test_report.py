"""`packrat report`: its figures, its JSON, and the file that `--html` writes."""

import json
import re
import sys
from unittest import mock

import pytest
from support.doc_blocks import block_with
from support.game import ATLAS, DODO, flat, margin, noise

from packrat_tasks.cli import main

EACH = '[atlas.w]\neach = "art/*"\n'


@pytest.fixture
def report(game, capfd, monkeypatch):
    """Runs the command in this process, and gives what it printed to stdout and to stderr."""
    monkeypatch.chdir(game.root)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(*arguments, status=0):
        with mock.patch.dict("os.environ", game.environment(), clear=True):
            try:
                assert main(["report", *arguments]) == status
            finally:
                sys.modules.pop("dodo", None)
        return capfd.readouterr()

    return run


def figures(report, *arguments, status=0):
    return json.loads(report("--json", *arguments, status=status).out)


def test_each_edition_costs_what_its_files_do(game, report):
    game.draw("big", noise(1, 32, 32))
    game.draw("small", noise(2, 8, 8))
    game.draw("twin", noise(2, 8, 8))
    game.set(scales=[1, 0.5], image=["png", "webp"], max_size=32)
    (atlas,) = figures(report)["atlases"]
    assert not game.out.exists()

    game.doit()
    assert [(e["scale"], e["image"], e["pages"]) for e in atlas["editions"]] == [
        (1, "png", 2),
        (1, "webp", 2),
        (0.5, "png", 1),
        (0.5, "webp", 1),
    ]
    for edition in atlas["editions"]:
        stem = "a_" if edition["scale"] == 1 else "a@0.5x"
        files = game.out.glob(f"{stem}*.{edition['image']}*")
        assert edition["bytes"] == sum(file.stat().st_size for file in files)
    size = json.loads((game.out / "a@0.5x.png.json").read_bytes())["meta"]["size"]
    area = size["w"] * size["h"]
    assert atlas["editions"][2]["memory"] == 4 * area
    assert atlas["editions"][2]["occupancy"] == round((16 * 16 + 4 * 4) / area, 4)
    assert atlas["frames"] == 3
    assert [sprite["frame"] for sprite in atlas["costliest"]] == ["big", "small"]


@pytest.mark.runs_block("report.md", '"editions"')
def test_the_json_has_the_keys_that_the_docs_show(game, report):
    def shape(value):
        if isinstance(value, dict):
            return {key: shape(item) for key, item in value.items()}
        return [shape(value[0])] if isinstance(value, list) else isinstance(value, str)

    game.configure(EACH + "budget = { bytes = 1 }\n")
    game.draw("a/s", noise(1))
    game.draw("b/s", noise(1))
    game.write("art/c/bad.png", "no picture")
    shown = block_with("report.md", '"editions"')
    assert shape(figures(report, status=1)) == shape(json.loads(shown))


def test_a_stale_atlas_over_its_budget_is_reported_as_due_and_left_alone(game, report):
    game.draw("s", noise(1, 8, 8))
    game.bake(stable=True)
    lock = game.root / "packrat-layouts/a.lock"
    before = game.outputs(), lock.read_bytes()
    game.draw("s", noise(1, 32, 32))
    budget = "budget = { memory = 1024, pages = 1 }\n"
    game.configure(f"{ATLAS}stable = true\nscales = [1, 0.5]\n{budget}")

    full, half = report("--html", "r.html").out.splitlines()[2:4]
    assert re.search(r"1 of 1 .* 4.0 KiB of 1.0 KiB +OVER: memory by 3.0 KiB$", full)
    assert half.endswith("1.0 KiB of 1.0 KiB  within")
    assert [e["over"] for e in figures(report)["atlases"][0]["editions"]] == [["memory"], []]
    assert (game.outputs(), lock.read_bytes()) == before
    game.doit(fails=True)


def test_duplicates_are_equal_pixels_in_different_atlases(game, report):
    game.configure(EACH + '[atlas.x]\nsources = "art/a"\nscales = [2, 1]\n')
    for folder in "ab":
        game.draw(f"{folder}/empty", flat((0, 0, 0, 0)))
    game.draw("a/icon", noise(1))
    game.draw("b/padded", margin(noise(1), left=3))
    game.draw("b/own", noise(2))
    game.draw("b/own_again", noise(2))
    (duplicate,) = figures(report)["duplicates"]
    copies = {(copy["atlas"], copy["source"]) for copy in duplicate["copies"]}
    assert copies == {
        ("x", "art/a/icon.png"),
        ("w/a", "art/a/icon.png"),
        ("w/b", "art/b/padded.png"),
    }
    assert "The extra copies take 2.0 KiB" in report().out


def test_long_lists_show_their_worst(game, report):
    game.configure("".join(ATLAS.replace(".a", f".{name}") for name in "abcde"))
    for n in range(2, 14):
        game.draw(f"s{n}x", noise(n, n, 2))
    _, costliest, duplicates = report().out.split("\n\n")
    assert re.findall(r"s(\d+)x\.png", costliest) == ["13"] * 5 + ["12"] * 5
    assert re.findall(r"(\d+)x2", duplicates) == [str(n) for n in range(13, 3, -1)]
    assert duplicates.count("and 1 more") == 10
    assert "worst of 12" in duplicates


def test_columns_allow_for_wide_characters_and_accents(game, report):
    for seed, name in enumerate(["猫猫", "q\u0303", "abcdef"]):
        game.draw(name, noise(seed))
    out = report().out
    assert all(f"{cell}  art/" in out for cell in ["猫猫  ", "q\u0303     ", "abcdef"])


def test_a_project_without_atlases_says_so(game, report):
    game.configure(EACH + "allow_empty = true\n")
    assert report().out == "Atlases\n  None to report.\n"


@pytest.mark.parametrize("path", ["", "reports/"])
def test_the_page_needs_the_name_of_a_file(report, capfd, path):
    with pytest.raises(SystemExit):
        report("--html", path)
    assert "give the name of a file" in capfd.readouterr().err


def test_a_broken_atlas_stops_no_other_and_names_choose(game, report):
    game.configure(EACH + '[atlas.gone]\neach = "nowhere/*"\n')
    game.write("art/bad/s.png", "no picture")
    game.draw("good/s", noise(1))
    out, err = report(status=1)
    assert "w/good" in out
    assert "error: art/bad/s.png" in err
    assert "nowhere/*" in err
    assert [error["atlas"] for error in figures(report, "w", status=1)["errors"]] == ["w/bad"]
    assert [atlas["name"] for atlas in figures(report, "atlas:w/good")["atlases"]] == ["w/good"]
    assert "Perhaps you meant `w/good`" in report("w/god", status=1).err


def test_two_configs_may_share_a_name(game, report):
    game.draw("s", noise(1))
    game.write("other.toml", 'output = "other"\n' + ATLAS)
    game.write("dodo.py", DODO + 'task_other = atlas_tasks("other.toml")\n')
    names = [atlas["name"] for atlas in figures(report)["atlases"]]
    assert names in (["a", "other.toml:a"], ["a", "packrat.toml:a"])


def test_only_json_reaches_stdout(game, report):
    game.draw("é", noise(1))
    game.write("dodo.py", DODO + "import os\nprint('hello')\nos.write(1, b'child')\n")
    out, err = report("--json", "--html", "r.html")
    assert json.loads(out)["atlases"][0]["costliest"][0]["frame"] == "é"
    assert "hello" in err
    assert "child" in err


def test_nothing_is_decoded_after_a_bake_and_the_page_is_the_same(game, report):
    game.draw("s", noise(1))
    game.set(scales=[1, 2], image=["webp", "png"], hashed_names=True, stable=True)
    report("--html", "before.html")
    game.doit()
    with mock.patch("packrat_tasks.sources.read.request.decode", side_effect=AssertionError):
        report("--html", "after.html")
    assert (game.root / "after.html").read_bytes() == (game.root / "before.html").read_bytes()


def test_the_page_replaces_only_an_earlier_page(game, report):
    game.draw("s", noise(1))
    page = game.root / "new/r.html"
    report("--html", "new/r.html")
    first = page.read_bytes()
    with mock.patch(
        "packrat_tasks.cli.report.collect.make_editions", side_effect=KeyboardInterrupt
    ):
        report("--html", "new/r.html", status=130)
    assert page.read_bytes() == first
    game.draw("s", noise(2))
    report("--html", "new/r.html")
    assert page.read_bytes() != first

    page.write_text("<!doctype html>mine")
    for path in ("new/r.html", "new"):
        assert "is in the way" in report("--html", path, status=1).err
    assert "cannot be written" in report("--html", "new/r.html/below", status=1).err
    assert page.read_text() == "<!doctype html>mine"
    assert list(page.parent.iterdir()) == [page]


def test_the_page_goes_where_the_command_was_run(game, report, monkeypatch, tmp_path):
    game.draw("s", noise(1))
    monkeypatch.chdir(tmp_path)
    report("-f", "game/dodo.py", "--html", "r.html")
    assert (tmp_path / "r.html").is_file()
