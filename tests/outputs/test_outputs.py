"""Ownership, repair, removal, write order and locking."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest
from support.game import ATLAS, DODO, noise
from xxhash import xxh3_128_hexdigest

from packrat_tasks.bake import scan
from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.file_lock import locked
from packrat_tasks.model.settings import Workspace
from packrat_tasks.outputs.writer import writing


@pytest.fixture
def baked(game):
    for n in range(4):
        game.draw(f"s{n}x", noise(n, 30, 30))
    game.doit()
    return game


def forget_everything(game):
    shutil.rmtree(game.root / ".packrat")


def rescued(game):
    return [path.read_bytes() for path in (game.root / ".packrat").glob("rescued/**/*.*")]


def test_the_manifest_lists_every_file_on_a_line_of_its_own(baked):
    outputs = baked.outputs()
    text = outputs.pop("a.manifest.json").decode()
    files = [
        {"path": name, "size": len(outputs[name]), "xxh128": xxh3_128_hexdigest(outputs[name])}
        for name in ("a.png", "a.json")
    ]
    assert json.loads(text) == {
        "version": 2,
        "atlas": "a",
        "project": "../..",
        "config": "packrat.toml",
        "files": files,
    }
    assert sum('"path"' in line for line in text.splitlines()) == len(outputs)


def test_page_names_follow_their_count_with_a_warning(baked):
    baked.set(max_size=[62, 30])
    (warning,) = baked.doit().warnings
    assert "a.png: is now a_1.png" in warning
    assert "number_pages" in warning
    assert set(baked.outputs()) == {"a_1.png", "a_1.json", "a_2.png", "a_2.json", "a.manifest.json"}
    baked.set(number_pages=True)
    assert not baked.doit().warnings
    assert set(baked.outputs()) == {"a_1.png", "a_1.json", "a.manifest.json"}


@pytest.mark.parametrize("name", ["a.png", "a.json", "a.manifest.json"])
def test_an_edited_output_is_rescued_and_repaired(baked, name):
    before = baked.outputs()
    (baked.out / name).write_bytes(b"an afternoon's work")
    run = baked.doit()
    assert f"{name}: this output was edited, so a copy is kept as .packrat/" in run.warnings[0]
    assert run["a"]["written"] == [name]
    assert (baked.outputs(), rescued(baked)) == (before, [b"an afternoon's work"])


def test_an_edited_output_is_rescued_before_it_is_cleaned(baked):
    (baked.out / "a.png").write_bytes(b"edited")
    baked.doit("clean")
    assert (baked.outputs(), rescued(baked)) == ({}, [b"edited"])


@pytest.mark.parametrize("name", ["a.png", "a.json", "a.manifest.json", "a.manifest.journal"])
def test_a_file_that_is_not_ours_is_an_error_and_is_kept(game, name):
    game.draw("s", noise(1))
    game.write(f"build/atlases/{name}", '{"version": 1}')
    (error,) = game.doit(fails=True).errors
    assert f"build/atlases/{name}: Packrat did not write this file" in error
    game.doit("clean")
    assert game.outputs() == {name: b'{"version": 1}'}


@pytest.mark.parametrize("kind", ["a pipe", "a vast file"])
def test_what_cannot_be_an_output_is_not_read(game, kind):
    game.draw("s", noise(1))
    path = game.write("build/atlases/a.png", "")
    if kind == "a pipe":
        path.unlink()
        os.mkfifo(path)
    else:
        os.truncate(path, 3 << 30)
    (error,) = game.capped().errors
    assert "a.png: Packrat did not write this file" in error
    path.unlink()


def test_a_file_that_holds_the_bytes_due_is_adopted(baked):
    forget_everything(baked)
    (baked.out / "a.manifest.json").unlink()
    assert baked.doit()["a"]["written"] == ["a.manifest.json"]


@pytest.mark.parametrize("lost", ["the cache", "the manifest"])
def test_either_the_manifest_or_the_record_proves_ownership(baked, lost):
    forget_everything(baked) if lost == "the cache" else (baked.out / "a.manifest.json").unlink()
    baked.set(number_pages=True)
    assert not baked.doit().warnings
    baked.assert_equals_clean_build()


def test_a_source_is_never_overwritten_even_if_a_manifest_lists_it(baked):
    page = (baked.out / "a.png").read_bytes()
    baked.configure('[atlas.a]\nsources = ["art", "build/atlases/a.png"]\n')
    (error,) = baked.doit(fails=True).errors
    assert "a.png: this is a source, and atlas a would overwrite it" in error
    assert (baked.out / "a.png").read_bytes() == page


def test_the_output_folder_can_be_the_art_folder_but_no_source_is_replaced(game):
    source = game.draw("a", noise(1))
    before = source.read_bytes()
    game.configure('output = "art"\n' + ATLAS)
    (error,) = game.doit(fails=True).errors
    assert "art/a.png: this is a source, and atlas a would overwrite it" in error
    assert source.read_bytes() == before
    source.rename(game.art / "b.png")
    game.doit()
    assert game.doit().outcomes == {"a": "up-to-date"}


@pytest.mark.parametrize(
    "table",
    ['[atlas.levels]\neach = "art/levels/*"', '[atlas."levels/all"]\nsources = "art/levels"'],
)
def test_pages_among_the_art_are_never_taken_for_it(game, table):
    game.draw("levels/forest/tree", noise(1))
    game.configure(f'output = "art"\n{table}')
    (atlas,) = game.doit().outcomes
    assert game.doit().outcomes == {atlas: "up-to-date"}
    assert game.doit(PACKRAT_OUTPUT="elsewhere")[atlas]["sources"] == 1


def test_a_vanished_atlas_leaves_a_page_that_another_takes_as_art(baked):
    baked.configure('[atlas.b]\nsources = "build/atlases/a.png"\n')
    baked.doit()
    assert set(baked.outputs()) == {"a.png", "b.png", "b.json", "b.manifest.json"}


def test_one_config_cannot_replace_anothers_page(baked):
    baked.bake(max_size=30)
    baked.write("other.toml", '[atlas.a_1]\nsources = "art"\n')
    baked.write("dodo.py", DODO + 'task_more = atlas_tasks("other.toml")\n')
    assert "would replace this output of packrat.toml" in baked.doit(fails=True).errors[0]
    assert baked.doit("atlas").outcomes == {"a": "up-to-date"}


def test_removing_surplus_files_leaves_those_of_other_atlases(game):
    for name in ("cave", "forest"):
        game.draw(f"{name}/s", noise(1))
    game.configure('[atlas.a]\neach = "art/*"\n')
    game.doit()
    others = {path: data for path, data in game.outputs().items() if "forest" in path}
    game.configure('[atlas.a]\neach = "art/*"\nnumber_pages = true\n')
    game.doit("atlas:a/cave")
    own = {"a/cave_1.png", "a/cave_1.json", "a/cave.manifest.json"}
    assert {path: data for path, data in game.outputs().items() if path not in own} == others
    assert own < game.outputs().keys()


def test_crlf_from_a_checkout_is_still_current(baked):
    for name in ("a.json", "a.manifest.json"):
        (baked.out / name).write_bytes((baked.out / name).read_bytes().replace(b"\n", b"\r\n"))
    assert baked.doit()["a"]["outcome"] == "up-to-date"
    forget_everything(baked)
    run = baked.doit()
    assert (run["a"]["written"], run.warnings) == ([], [])


def test_both_sides_of_a_merge_conflict_are_ours(baked, tmp_path, program):
    branch = baked.checkout(tmp_path / "branch")
    branch.bake(max_size=30)
    (tmp_path / "base").write_text("")
    ours, theirs = baked.out / "a.manifest.json", branch.out / "a.manifest.json"
    subprocess.run([program("git"), "merge-file", ours, tmp_path / "base", theirs])
    assert "<<<<<<<" in ours.read_text()
    shutil.copytree(
        branch.out, baked.out, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.manifest.*")
    )
    forget_everything(baked)
    (warning,) = (line for line in baked.doit().warnings if "a.manifest.json:" in line)
    assert "had a merge conflict" in warning
    baked.assert_equals_clean_build()


def test_a_page_that_git_lfs_has_not_fetched_is_called_that(baked):
    (baked.out / "a.png").write_text("version https://git-lfs.github.com/spec/v1\nsize 1\n")
    (warning,) = baked.doit().warnings
    assert warning.endswith("Run `git lfs pull` before baking.")
    baked.assert_equals_clean_build()


@pytest.mark.parametrize("path", ["../../precious.txt", "{root}/precious.txt", "up/precious.txt"])
def test_a_manifest_cannot_claim_a_path_outside_the_output(baked, path):
    precious = baked.write("precious.txt", baked.outputs()["a.json"])
    (baked.out / "up").symlink_to(baked.root)
    manifest = baked.out / "a.manifest.json"
    claim = manifest.read_text().replace("a.json", path.format(root=baked.root))
    for command in ("run", "clean"):
        manifest.write_text(claim)
        baked.doit(command)
        assert precious.exists()


def test_a_failed_clean_exits_with_an_error(baked):
    baked.write("build/atlases/a.manifest.json", '{"version": 3, "atlas": "a", "config": "c"}')
    (error,) = baked.doit("clean", fails=True).errors
    assert "Upgrade Packrat" in error
    assert "a.png" in baked.outputs()


def test_a_manifest_from_a_newer_version_is_left_alone(baked):
    manifest = baked.out / "a.manifest.json"
    manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 3'))
    before = baked.outputs()
    assert "Upgrade Packrat" in baked.doit(fails=True).errors[0]
    assert baked.outputs() == before


def test_a_vanished_atlas_is_removed_only_by_a_whole_and_sound_run(baked):
    baked.configure('[atlas.b]\nsources = "art"\n[atlas.c]\nsources = "more"\n')
    baked.doit("atlas:b")
    baked.doit("--continue", fails=True)
    baked.doit("--continue", "--single", "atlas", fails=True)
    baked.doit("--continue", "--single", "--always-execute", "atlas", fails=True)
    assert "a.png" in baked.outputs()
    baked.draw("../more/s", noise(1))
    forget_everything(baked)
    assert "removed build/atlases/a.png" in baked.doit().output
    baked.assert_equals_clean_build()


def test_empty_folders_go_with_their_atlas(game):
    game.draw("s", noise(1))
    game.configure('[atlas."deep/er/a"]\nsources = "art"\n')
    game.doit()
    game.bake()
    assert not (game.out / "deep").exists()


@pytest.mark.parametrize(
    "second", ['atlas_tasks("other.toml")', 'atlas_tasks(Project([Atlas("b", "art")]))']
)
def test_configs_that_share_an_output_leave_each_other_alone(game, second):
    game.draw("s", noise(1))
    game.write("other.toml", '[atlas.b]\nsources = "art"\n')
    first = 'task_atlas = atlas_tasks(Project([Atlas("a", "art")]))'
    game.write("dodo.py", f"from packrat_tasks import *\n{first}\ntask_more = {second}\n")
    game.doit()
    assert game.doit().outcomes == {"a": "up-to-date", "b": "up-to-date"}


def test_an_atlas_that_moved_to_another_config_is_not_removed_by_the_first(baked):
    baked.write("other.toml", ATLAS)
    baked.configure('[atlas.b]\nsources = "art"\n')
    baked.write("dodo.py", DODO + 'task_more = atlas_tasks("other.toml")\n')
    assert "was baked by packrat.toml" in baked.doit("more").warnings[0]
    baked.doit("atlas")
    assert baked.doit().outcomes == {"a": "up-to-date", "b": "up-to-date"}


def test_a_path_can_pass_from_one_atlas_to_another(baked):
    baked.bake(max_size=30)
    baked.configure('[atlas.a_1]\nsources = "art"\n')
    assert not baked.doit().warnings
    baked.assert_equals_clean_build()


def test_a_rename_in_letter_case_spares_what_is_the_same_file(baked):
    """Hard links stand in for a disk that ignores case."""
    if (baked.out / "A.png").exists():
        pytest.skip("needs a disk that tells letter cases apart")
    os.link(baked.out / "a.png", baked.out / "A.png")
    baked.configure('[atlas.A]\nsources = "art"\n')
    baked.doit()
    assert set(baked.outputs()) == {"A.png", "a.png", "A.json", "A.manifest.json"}


@pytest.fixture
def before_each_step(game, monkeypatch):
    """Has a function called with each output that is about to be written or, with `-`, removed."""

    def hook(function):
        def watched(real, mark):
            def call(*paths):
                if (path := Path(paths[-1])).parent == game.out and path.name != ".packrat-lock":
                    function(mark + path.name)
                real(*paths)

            return call

        monkeypatch.setattr(os, "replace", watched(os.replace, ""))
        monkeypatch.setattr(os, "remove", watched(os.remove, "-"))

    return hook


def test_an_atlas_whose_name_extends_anothers_is_rewritten_alone(game):
    for n in range(3):
        game.draw(f"s{n}x", noise(n))
    both = f'[defaults]\nformats = ["godot"]\n{ATLAS}[atlas.a_big]\nsources = "art"\n'
    game.configure(both)
    game.doit()
    game.configure(both + "border = 1\n")
    assert game.doit().outcomes == {"a": "up-to-date", "a_big": "baked"}
    game.assert_equals_clean_build()


def test_pages_come_before_descriptors_and_the_manifest_last(baked, before_each_step):
    before_each_step((steps := []).append)
    baked.bake(max_size=[62, 30])
    assert steps == [
        *("a.manifest.journal", "a_1.png", "a_2.png", "a_1.json", "a_2.json"),
        *("-a.json", "-a.png", "a.manifest.json", "-a.manifest.journal"),
    ]


@pytest.mark.parametrize("links", [True, False], ids=["with hard links", "without"])
def test_a_failure_at_the_last_step_puts_the_old_files_back(baked, monkeypatch, links):
    before = baked.outputs()
    if not links:
        monkeypatch.setattr(os, "link", mock.Mock(side_effect=PermissionError))
    (baked.root / "packrat-layouts").symlink_to("an unmounted drive")
    baked.set(max_size=[62, 30], stable=True)
    (error,) = baked.doit(fails=True).errors
    assert error.startswith("error: packrat-layouts: cannot be written")
    assert baked.outputs() == before


def test_a_failure_undoes_a_rename_too(baked):
    """Only a disk that ignores letter case gets renames from a bake."""
    before = baked.outputs()
    with suppress(MemoryError), writing(None, str(baked.out)) as writer:
        writer.rename("a.png", "A.png")
        writer.publish(writer.stage(b"new"), "A.png")
        raise MemoryError
    assert baked.outputs() == before


def test_nothing_is_renamed_without_the_lock(baked):
    (baked.out / ".packrat-lock").mkdir()
    workspace = Workspace("packrat.toml", str(baked.root), str(baked.out), "")
    with pytest.raises(PackratError), writing(workspace, str(baked.out)) as writer:
        writer.rename("a.png", "b.png")
    assert (baked.out / "a.png").exists()


def test_ctrl_c_waits_for_a_write_to_finish(baked, before_each_step, monkeypatch):
    baked.set(max_size=30)
    before_each_step(lambda path: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        baked.doit()
    monkeypatch.undo()
    baked.assert_equals_clean_build()


def test_a_build_that_saw_older_art_does_not_undo_one_that_saw_newer(baked, monkeypatch):
    def overtaken(*arguments, real=scan.find_and_hash):
        monkeypatch.undo()
        sources = real(*arguments)
        baked.draw("s0x", noise(9))
        assert start_doit(baked, "second").wait(60) == 0
        return sources

    monkeypatch.setattr(scan, "find_and_hash", overtaken)
    baked.doit()
    baked.assert_equals_clean_build()


def start_doit(game, name):
    """A second doit, with a database of its own because doit's cannot be shared."""
    command = [sys.executable, "-m", "doit", "--db-file", f".doit.db-{name}"]
    return subprocess.Popen(command, cwd=game.root, env=game.environment())


def test_a_second_process_waits_and_then_looks_again(baked):
    before = baked.outputs()
    with locked(str(baked.out / ".packrat-lock")):
        baked.draw("s0x", noise(8))
        process = start_doit(baked, "second")
        time.sleep(1)
        assert (process.poll(), baked.outputs()) == (None, before | {".packrat-lock": b""})
        baked.draw("s0x", noise(9))
    assert process.wait(60) == 0
    baked.assert_equals_clean_build()
