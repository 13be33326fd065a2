"""`bundles.json`: what it lists, when it is written, and whose it is."""

import json
from urllib.parse import unquote

import pytest
from support.game import Game, noise

KEY = 'bundles = "pixi"\n'
ATLASES = """
[defaults]
formats = "pixi"
hashed_names = true
[atlas.ui]
sources = "art/ui"
scales = [0.5, 1]
image = ["png", "webp"]
max_size = 16
[atlas.levels]
each = "art/levels/*"
"""


@pytest.fixture
def project(game):
    for n, name in enumerate(["ui/ok", "ui/no", "levels/c #1/rock"]):
        game.draw(name, noise(n))
    game.configure(KEY + ATLASES)
    return game


def listed(game):
    bundles = json.loads((game.out / "bundles.json").read_bytes())["bundles"]
    return {bundle["name"]: bundle["assets"][0]["src"] for bundle in bundles}


def test_it_lists_the_first_page_of_every_edition_and_follows_each_edit(project):
    project.doit()
    sources = listed(project)
    assert sources["levels/c #1"][0]["src"].startswith("levels/c%20%231.")
    choices = [(s["resolution"], s["format"]) for s in sources["ui"]]
    assert choices == [(1, "png"), (1, "webp"), (0.5, "png"), (0.5, "webp")]
    for source in sources["ui"]:
        meta = json.loads((project.out / source["src"]).read_bytes())["meta"]
        assert meta["image"].endswith(source["format"])
        assert float(meta["scale"]) == source["resolution"]
        assert meta.get("related_multi_packs") != []

    project.draw("ui/ok", noise(9))
    project.doit("atlas:ui")
    project.assert_equals_clean_build()
    project.configure(KEY + ATLASES.partition("[atlas.levels]")[0])
    project.doit()
    assert listed(project).keys() == {"ui"}
    (project.out / "bundles.json").unlink()
    assert "bundles.json" in project.packrat("check", fails=True).output
    project.doit()
    project.assert_equals_clean_build()


def test_it_names_only_files_that_exist_after_one_atlas_changes_profile(project):
    project.configure(f"{KEY}{ATLASES}[profile.plain]\nhashed_names = false")
    project.doit()
    project.doit("atlas:ui", "profile=plain")
    paths = [unquote(source["src"]) for sources in listed(project).values() for source in sources]
    assert len(paths) == 5
    assert all((project.out / path).exists() for path in paths)


def test_a_failed_bake_keeps_it(project):
    project.doit()
    before = project.outputs()
    project.write("art/ui/bad.png", "no picture")
    project.configure(KEY + ATLASES.replace("[0.5, 1]", "[2]"))
    project.doit(fails=True)
    assert project.outputs() == before


def test_it_goes_with_the_key_the_folder_or_a_clean(project):
    file = project.out / "bundles.json"
    project.doit()
    project.doit("clean", "--dry-run")
    assert file.exists()
    project.doit("clean")
    assert not project.outputs()
    for config in (ATLASES, f'output = "elsewhere"\n{KEY}{ATLASES}'):
        project.configure(KEY + ATLASES)
        project.doit()
        project.configure(config)
        assert "removed build/atlases/bundles.json" in project.doit().output
        assert not file.exists()


@pytest.mark.parametrize("text", ['{"bundles": []}', "[1]", "notes"])
def test_another_tools_file_stays(project, text):
    file = project.write("build/atlases/bundles.json", text)
    assert "did not write this file" in project.doit(fails=True).errors[0]
    project.doit("clean")
    project.configure(ATLASES)
    project.doit()
    assert file.read_text() == text


def test_another_projects_file_stays(project, tmp_path):
    shared = {"PACKRAT_OUTPUT": str(tmp_path / "shared")}
    project.doit(**shared)
    before = (tmp_path / "shared/bundles.json").read_bytes()
    other = Game(tmp_path / "other", KEY + '[atlas.b]\nsources = "art"\nformats = "pixi"')
    other.draw("s", noise(1))
    assert "did not write this file" in other.doit(fails=True, **shared).errors[0]
    other.doit("clean", **shared)
    assert (tmp_path / "shared/bundles.json").read_bytes() == before


def test_an_edit_is_never_lost(project):
    project.doit()
    file = project.out / "bundles.json"
    file.write_text(edited := file.read_text().replace('"alias": "ui"', '"alias": "menu"'))
    project.configure(ATLASES)
    project.doit()
    assert file.read_text() == edited
    project.configure(KEY + ATLASES)
    assert "was edited" in project.doit().warnings[0]
    assert [path.read_text() for path in project.root.glob(".packrat/rescued/*")] == [edited]


def test_it_needs_the_pixi_format(project):
    project.configure(KEY + ATLASES.replace('"pixi"', '"phaser"'))
    assert "no atlas has that format" in project.doit(fails=True).errors[0]


def test_the_watcher_keeps_it(project, watch):
    watcher = watch(project)
    project.draw("ui/ok", noise(9))
    watcher.until_equal_to_clean_build()
    (project.out / "bundles.json").unlink()
    watcher.until((project.out / "bundles.json").exists)


DELETES_AS_THE_RUN_ENDS = """
import os
from packrat_tasks import atlas_tasks

def delete_once():
    if os.path.exists("delete"):
        os.remove("delete")
        os.remove("build/atlases/bundles.json")

def task_first():  # Teardowns run in reverse order, so this one comes after Packrat's.
    return {"actions": [lambda: None], "teardown": [delete_once]}

task_atlas = atlas_tasks()
DOIT_CONFIG = {"default_tasks": ["first", "atlas"]}
"""


def test_the_watcher_writes_one_that_is_deleted_as_a_run_ends(project, watch):
    (project.root / "dodo.py").write_text(DELETES_AS_THE_RUN_ENDS)
    watcher = watch(project)
    (project.root / "delete").touch()
    project.draw("ui/ok", noise(9))
    watcher.until(lambda: not (project.root / "delete").exists())
    watcher.until((project.out / "bundles.json").exists, seconds=15)
    watcher.until_equal_to_clean_build()
