"""Packrat among doit's commands and the user's own tasks."""

import dbm
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.game import ATLAS, DODO, noise

EACH = '[atlas.levels]\neach = "art/*"\n'
RENDER = """
import pathlib, shutil

def render():
    shutil.rmtree("art")
    for name in pathlib.Path("wanted.txt").read_text().split():
        pathlib.Path("art", name).mkdir(parents=True)
        shutil.copy("seed.png", f"art/{name}/tile.png")

def task_render():
    return {"actions": [render], "file_dep": ["wanted.txt"]}
"""
USER_TASK = """
from doit.tools import result_dep

def task_ship():
    return {{"actions": ["echo shipped >> shipped.txt"], {dependency}}}
"""


@pytest.fixture
def levels(game):
    game.configure(EACH)
    for n, name in enumerate(["cave/a", "cave/deep/b", "forest/a", "moon/a"]):
        game.draw(name, noise(n))
    return game


def test_each_makes_an_atlas_of_every_folder_or_file_of_art(levels):
    levels.draw("title", noise(9))
    levels.write("art/notes/todo.txt", "no art here")
    levels.write("art/readme.txt", "nor here")
    levels.configure(EACH + 'exclude = "moon"\n')
    assert list(levels.doit().outcomes) == ["levels/cave", "levels/forest", "levels/title"]
    assert levels.read("levels/cave").names == ["a", "deep/b"]
    assert levels.read("levels/title").names == ["title"]


def test_one_atlas_of_an_each_table_can_have_settings_of_its_own(game):
    game.draw("cave/rock", noise(1))
    game.draw("forest/tree", noise(2))
    tables = '[atlas."w/cave"]\nsources = "art/cave"\nborder = 1\n[atlas.w]\neach = "art/*"\n'
    game.configure(tables)
    assert 'add "art/cave" to `exclude`' in game.doit(fails=True).errors[0]
    game.configure(tables + 'exclude = "art/cave"')
    game.doit()
    assert (game.read("w/cave").sizes, game.read("w/forest").sizes) == ([(18, 18)], [(16, 16)])


def test_an_atlas_of_each_that_vanishes_during_a_run_is_removed_by_the_next(game):
    game.draw("cave/rock", noise(1))
    game.draw("forest/tree", noise(2))
    game.configure('[atlas.w]\neach = "art/*"\n')
    game.doit()
    wipe = "def task_wipe(): return {'actions': [(shutil.rmtree, ['art/cave', True])]}"
    game.write("dodo.py", f"import shutil\n{DODO}{wipe}")
    (error,) = game.doit("wipe", "atlas", fails=True).errors
    assert error == "error: art/cave: its art went away during the run. Run doit again."
    game.doit("atlas")
    assert set(game.outputs()) == {"w/forest.png", "w/forest.json", "w/forest.manifest.json"}


def test_atlases_can_be_listed_and_chosen(levels):
    listed = [line.split()[0] for line in levels.doit("list", "--all").output.splitlines()]
    assert {"atlas", "atlas:levels/cave", "atlas:levels/forest"} <= set(listed)
    assert levels.doit("atlas:levels/cave").outcomes == {"levels/cave": "baked"}
    assert list(levels.doit("build/atlases/levels/moon.manifest.json").outcomes) == ["levels/moon"]
    assert len(levels.doit("atlas:levels").outcomes) == 3


def test_each_baked_atlas_prints_one_line(game):
    game.draw("s", noise(1))
    game.doit()
    game.draw("t", noise(2))
    (line,) = (line for line in game.doit().output.splitlines() if line.startswith("a: "))
    pattern = r"a: baked \(added art/t.png\): 1 page of \d+x\d+, 94% full, \d+\.\d\d s"
    assert re.fullmatch(pattern, line)
    assert "a: " not in game.doit().output
    assert "a: " not in game.doit("-a", "-v0").output


def test_info_says_why_an_atlas_is_stale_and_changes_nothing(game):
    game.draw("s", noise(1))
    game.doit()
    assert "up-to-date" in game.doit("info", "atlas:a").output
    game.draw("s", noise(2))
    game.set(padding=5)
    (game.out / "a.json").unlink()
    before, run = game.outputs(), game.doit("info", "atlas:a", fails=True)
    assert "changed setting padding; changed art/s.png; missing output a.json" in run.output
    assert (game.outputs(), run.lines) == (before, [])


def test_losing_doits_database_costs_nothing(game):
    game.draw("s", noise(1))
    game.doit()
    game.doit("forget", "--all")
    line = game.doit()["a"]
    assert (line["outcome"], line["decoded"], line["written"]) == ("up-to-date", 0, [])


@pytest.mark.parametrize("junk", [b'{"_values_:": {"dig', b"12", b"\xff"])
def test_entries_that_two_runs_garbled_in_doits_database_cost_nothing(game, junk):
    game.draw("s", noise(1))
    game.doit()
    with dbm.open(str(game.root / ".doit.db"), "w") as database:
        for task in ("atlas", "atlas:a", "atlas:_tidy"):
            database[task] = junk
    assert game.doit().outcomes == {"a": "up-to-date"}


def test_clean_removes_our_outputs_and_keeps_the_rest(levels):
    levels.doit()
    levels.write("build/atlases/levels/mine.png", "the user's")
    shutil.rmtree(levels.art / "moon")
    before = levels.outputs()
    told = levels.doit("clean", "--dry-run").output
    listed = re.findall(r"would remove build/atlases/(.*)", told)
    assert sorted(listed) == sorted(before.keys() - {"levels/mine.png"})
    assert levels.outputs() == before
    levels.doit("clean")
    assert levels.outputs() == {"levels/mine.png": b"the user's"}
    assert set(levels.doit().outcomes.values()) == {"restored"}


def test_clean_before_any_build_makes_nothing(game):
    game.draw("s", noise(1))
    game.doit("clean")
    assert not (game.root / "build").exists()


@pytest.mark.parametrize(
    "how",
    [
        *["fork"] * hasattr(os, "fork"),
        pytest.param("spawn", marks=pytest.mark.trial),
        pytest.param("thread", marks=pytest.mark.trial),
    ],
)
def test_parallel_runs_give_the_same_bytes(levels, how):
    if how != "thread":
        start = f"import multiprocessing\nmultiprocessing.set_start_method({how!r}, force=True)\n"
        levels.write("dodo.py", start + DODO)
    args = ["-n", "3", "-P", "thread" if how == "thread" else "process"]
    run = levels.shell(*args)
    assert len(run.lines) == run.output.count(": baked (") == 3
    levels.draw("moon/a", noise(50))
    shutil.rmtree(levels.art / "cave")
    assert levels.shell(*args).outcomes == {"levels/forest": "up-to-date", "levels/moon": "baked"}
    assert set(levels.shell("-a", *args).outcomes.values()) == {"baked"}
    levels.write("dodo.py", DODO)
    levels.assert_equals_clean_build()
    levels.write("art/moon/a.png", "junk")
    assert len(levels.shell(*args, fails=True).errors) == 1


def test_continue_bakes_the_sound_atlases(levels):
    levels.write("art/cave/a.png", "junk")
    outcomes = levels.doit("--continue", fails=True).outcomes
    assert outcomes == {"levels/cave": "failed", "levels/forest": "baked", "levels/moon": "baked"}


@pytest.mark.parametrize(
    "dependency",
    [
        '"file_dep": ["build/atlases/levels/cave.manifest.json"]',
        '"uptodate": [result_dep("atlas:levels/cave")]',
        '"calc_dep": ["atlas:levels/cave"]',
    ],
)
def test_a_users_task_reruns_only_when_its_atlas_changed(levels, dependency):
    levels.write("dodo.py", DODO + USER_TASK.format(dependency=dependency))

    def shipments(*args):
        levels.doit(*args)
        return (levels.root / "shipped.txt").read_text().count("shipped")

    assert shipments("ship") == 1
    levels.draw("forest/a", noise(60))
    levels.draw("cave/a", noise(0), compress_level=0)
    assert shipments() == 1
    shutil.rmtree(levels.out)
    assert shipments() == 1
    levels.draw("cave/a", noise(61))
    assert shipments("ship") == 2


@pytest.mark.parametrize("task", ["atlas", "atlas:levels"])
def test_a_users_task_can_follow_many_atlases(levels, task):
    dependency = f'"uptodate": [result_dep("{task}")]'
    levels.write("dodo.py", DODO + USER_TASK.format(dependency=dependency))
    for seed, count in ((70, 1), (70, 1), (71, 2)):
        levels.draw("moon/a", noise(seed))
        levels.doit("ship")
        assert (levels.root / "shipped.txt").read_text().count("shipped") == count


@pytest.fixture
def rendered(game):
    game.draw("../seed", noise(1))
    game.write("dodo.py", DODO + RENDER)
    game.write("wanted.txt", "cave forest")
    return game


def test_after_makes_the_sources_first(rendered):
    rendered.configure(ATLAS + 'after = ["render"]\n')
    rendered.doit("atlas:a")
    assert rendered.read().names == ["cave/tile", "forest/tile"]


@pytest.mark.parametrize("args", [[], pytest.param(["-n", "2"], marks=pytest.mark.trial)])
def test_atlases_that_after_makes_or_removes_are_handled_in_the_same_run(rendered, args):
    rendered.configure(EACH + 'after = "render"\n')
    assert rendered.shell(*args).outcomes == {"levels/cave": "baked", "levels/forest": "baked"}
    assert set(rendered.shell(*args).outcomes.values()) == {"up-to-date"}
    rendered.write("wanted.txt", "forest moon")
    assert rendered.shell(*args).outcomes == {"levels/forest": "up-to-date", "levels/moon": "baked"}
    assert {name.split(".")[0] for name in rendered.outputs()} == {"levels/forest", "levels/moon"}
    rendered.write("wanted.txt", "moon moon_1")
    assert "could write the same file" in rendered.shell(*args, fails=True).errors[0]
    assert "levels/forest.png" in rendered.outputs()
    rendered.write("wanted.txt", "moon")
    assert rendered.shell(*args).outcomes == {"levels/moon": "up-to-date"}


def test_an_atlas_that_after_turns_from_a_folder_into_a_file(rendered):
    rendered.configure(EACH + 'after = "render"\n')
    rendered.doit()
    flatten = "[(shutil.rmtree, ['art/cave']), (shutil.copy, ['seed.png', 'art/cave.png'])]"
    task = f"import shutil\ndef task_render(): return {{'actions': {flatten}}}"
    rendered.write("dodo.py", DODO + task)
    rendered.doit()
    assert rendered.read("levels/cave").names == ["cave"]


def test_an_each_table_can_be_asked_about_and_cleaned(levels):
    levels.doit()
    levels.draw("moon/a", noise(40))
    assert "levels/moon is stale" in levels.doit("info", "atlas:levels", fails=True).output
    levels.doit("clean", "atlas:levels")
    assert not levels.outputs()


def test_the_config_is_found_beside_dodo_from_anywhere(game, tmp_path):
    game.draw("s", noise(1))
    game.write("helper.d/packing.py", DODO)
    (tmp_path / "elsewhere").mkdir()
    path = f"import sys; sys.path.append({str(game.root / 'helper.d')!r})"
    game.write("dodo.py", f"{path}\nfrom packing import task_atlas\n")
    game.shell("--dir", str(tmp_path / "elsewhere"))
    assert game.read().names == ["s"]


def test_paths_count_from_another_config_file(game):
    game.draw("../assets/art/s", noise(1))
    game.write("assets/sprites.toml", ATLAS)
    game.write("dodo.py", DODO.replace("atlas_tasks()", 'atlas_tasks("assets/sprites.toml")'))
    game.doit()
    manifest = (game.root / "assets/build/atlases/a.manifest.json").read_text()
    assert '"config": "assets/sprites.toml"' in manifest


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("patience", "shown"), [(0, True), (60, False)])
def test_a_terminal_gets_a_progress_bar_when_work_is_long(game, patience, shown):
    game.draw("s", noise(1))
    hurry = f"from packrat_tasks.base import console\nconsole._BAR_DELAY_SECONDS = {patience}\n"
    game.write("dodo.py", hurry + DODO)
    screen, terminal = os.openpty()
    command, env = [sys.executable, "-m", "doit"], game.environment(TERM="xterm")
    subprocess.run(command, cwd=game.root, env=env, stdout=terminal, stderr=terminal, check=True)
    os.set_blocking(screen, False)
    text = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "a: baked" in text
    assert ("a: encoding a" in text) == shown
    assert "encoding" not in game.shell("-a").output


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("streams", [">/dev/full 2>&1", ">&- 2>&-"], ids=["full", "closed"])
def test_lines_that_cannot_be_printed_fail_no_atlas(levels, streams):
    levels.write(".packrat", "in the cache's way, which is worth a warning")
    shell = ["sh", "-c", f'"$@" {streams}', "-"]
    run = levels.shell("--output-file", "log", under=shell, fails=None)
    assert list(run.outcomes.values()) == ["baked"] * 3
    assert "Traceback" not in (levels.root / "log").read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.parametrize("args", [[], ["atlas:levels/cave"]], ids=["all", "cut short"])
def test_a_report_without_room_costs_one_warning(levels, args):
    levels.doit()
    levels.write("report", bytes((1 << 20) - 9))
    shell = ["sh", "-c", 'ulimit -f 2048; PACKRAT_REPORT=report "$@"', "-"]  # in blocks of 512
    (warning,) = levels.shell(*args, under=shell).warnings
    assert warning.startswith("warning: report: cannot be written")


@pytest.mark.parametrize("blank_lines", [0, 200])
@pytest.mark.parametrize("line", ["task_atlas = atlas_tasks()", "from baking import task_atlas"])
def test_tasks_run_in_the_order_written(game, blank_lines, line):
    game.draw("s", noise(1))
    game.write("baking.py", DODO)
    task = 'def task_{}():\n    return {{"actions": [lambda: None]}}\n'.format
    parts = ["from packrat_tasks import atlas_tasks", task("draw"), line, task("ship")]
    game.write("dodo.py", ("\n" * (blank_lines + 1)).join(parts))
    ran = [line[3:] for line in game.shell().output.splitlines() if line.startswith(".  ")]
    assert ran == ["draw", "atlas:a", "ship"]


def test_a_clean_that_cannot_remove_exits_with_an_error(game):
    game.draw("s", noise(1))
    game.doit()
    (game.out / ".packrat-lock").mkdir()
    (error,) = game.shell("clean", fails=True).errors
    assert "build/atlases: cannot be written" in error


THREE = "".join(f'[atlas.{name}]\nsources = "art/{name}"\n' for name in "abc")
STARTING_BY = "import multiprocessing\nmultiprocessing.set_start_method(%r, force=True)\n"
BESIDE_THE_BAKE = """
import os, threading, time
from packrat_tasks import atlas_tasks

capturing = threading.Event()

def linger():
    capturing.set()
    while not os.path.exists("baked"):
        time.sleep(0.01)

def task_mine(): return {"actions": [linger]}
def task_first(): return {"actions": [lambda: capturing.wait(20)], "io": {"capture": False},
    "verbosity": 0}
task_atlas = atlas_tasks()
def task_last(): return {"actions": ["echo > baked"], "task_dep": ["atlas"]}
"""


@pytest.fixture
def three(game):
    game.configure(THREE)
    for n, name in enumerate("abc"):
        game.draw(f"{name}/s", noise(n))
    return game


@pytest.fixture
def warned(game):
    """A game whose bake warns that it has replaced an edited output."""
    game.draw("s", noise(1))
    game.doit()
    game.write("build/atlases/a.json", "edited")
    game.draw("s", noise(2))
    return game


@pytest.mark.parametrize(
    "manner", ["serial", "thread", *multiprocessing.get_all_start_methods()[:2]]
)
def test_the_json_reporter_holds_every_line_and_warning(warned, manner):
    options = {"serial": [], "thread": ["-n2", "-P", "thread"]}.get(manner, ["-n2"])
    if options == ["-n2"]:
        warned.write("dodo.py", STARTING_BY % manner + DODO)
    told = json.loads(warned.shell("-r", "json", *options, PACKRAT_REMOTE="unmounted").output)
    (task,) = (task for task in told["tasks"] if task["name"] == "atlas:a")
    assert task["out"].startswith("a: baked")
    assert task["err"].startswith("warning: build/atlases/a.json")
    assert re.fullmatch("warning: .*unmounted: the shared cache is not a folder.*", told["err"])


@pytest.mark.parametrize("reporter", ["zero", "error-only"])
def test_a_quiet_reporter_leaves_only_warnings(warned, reporter):
    run = warned.doit("-r", reporter)
    assert len(run.warnings) == 1
    assert run.output.splitlines() == run.warnings
    warned.configure(ATLAS.replace(".a]", ".b]"))
    assert warned.doit("-r", reporter, "-n2", "-P", "thread").output == ""


def test_a_python_task_in_another_thread_swallows_no_line(warned):
    warned.write("dodo.py", BESIDE_THE_BAKE)
    warned.configure(ATLAS + 'after = "first"\n')
    run = warned.shell("-n2", "-P", "thread")
    assert "a: baked" in run.output
    assert len(run.warnings) == 1


def test_an_ignored_atlas_stops_no_tidying_and_its_errors_are_not_told(three):
    three.doit()
    three.doit("ignore", "atlas:c")
    kept = {path: data for path, data in three.outputs().items() if not path.startswith("b.")}
    three.write("art/c/s.png", "no picture")
    three.configure(THREE.replace('[atlas.b]\nsources = "art/b"\n', ""))
    three.doit()
    assert three.outputs() == kept
    three.write("art/a/s.png", "no picture")
    (error,) = three.doit(fails=True).errors
    assert "art/a/s.png" in error


def test_an_ignored_atlas_keeps_its_files_when_the_config_leaves_them(three):
    three.doit()
    three.doit("ignore", "atlas:c")
    kept = {path: data for path, data in three.outputs().items() if path.startswith("c.")}
    for config in (THREE, THREE.partition("[atlas.c]")[0]):
        three.configure('output = "elsewhere"\n' + config)
        three.doit()
        assert three.outputs() == kept
    three.configure('output = "elsewhere"\n' + THREE)
    three.doit("forget", "atlas:c")
    three.doit()
    assert not three.outputs()


@pytest.mark.parametrize("ignored", ["atlas:levels", "render"])
def test_an_ignored_table_keeps_the_atlases_whose_art_is_gone(levels, ignored):
    levels.write("dodo.py", DODO + 'def task_render(): return {"actions": None}\n')
    levels.write("other/s.png", (levels.art / "cave/a.png").read_bytes())
    table = EACH + 'after = "render"\n'
    levels.configure(table + '[atlas.b]\nsources = "other"\n')
    levels.doit()
    kept = {path: data for path, data in levels.outputs().items() if not path.startswith("b.")}
    levels.doit("ignore", ignored)
    shutil.rmtree(levels.art)
    levels.configure(table)
    levels.doit()
    assert levels.outputs() == kept


@pytest.mark.parametrize("spelling", ['"./" + %r', "Path(%r)", "Path(%r).absolute()"])
def test_a_file_dep_bakes_first_however_it_is_spelled(game, spelling):
    game.draw("s", noise(1))
    dependency = f'"file_dep": [{spelling % "build/atlases/a.manifest.json"}]'
    game.write(
        "dodo.py", f"from pathlib import Path\n{DODO}" + USER_TASK.format(dependency=dependency)
    )
    assert game.doit("ship").outcomes == {"a": "baked"}
