"""What the `packrat` command does around its subcommands."""

import os
import subprocess
import sys
import tomllib

import pytest
from support.game import ATLAS, REPO, noise
from support.watching import NEEDS_POSIX

from packrat_tasks.cli import main

CTRL_C_WHILE_STARTING = """
import signal, sys
sys.addaudithook(lambda event, about: event == "import" and about[0] == "packrat_tasks.base.errors"
    and signal.raise_signal(signal.SIGINT))
import packrat_tasks.__main__
"""
WITHOUT_STREAMS = """
import os, sys
os.closerange(%s)
os.execv(sys.executable, [sys.executable, "-m", "packrat_tasks", *sys.argv[1:]])
"""


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    return capsys.readouterr().err


def test_alone_it_lists_its_commands(capsys):
    assert main([]) == 2
    assert "run doit whenever art is saved" in capsys.readouterr().err


def test_an_unknown_command_leads_to_the_real_ones(capsys):
    assert "bake" in refusal(capsys, "build")


def test_it_tells_its_version(capsys):
    project = tomllib.loads((REPO / "pyproject.toml").read_text("utf-8"))["project"]
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"packrat {project['version']}\n"


def test_a_wrong_size_is_told_what_a_size_is(capsys):
    told = refusal(capsys, "cache", "prune", "--size", "lots")
    assert """'lots' is not a size such as "500 MB\"""" in told


def test_ctrl_c_while_it_starts_is_quiet(tmp_path):
    command = [sys.executable, "-c", CTRL_C_WHILE_STARTING, "check"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_its_output_is_one_error():
    with open("/dev/full", "wb") as full:
        command = [sys.executable, "-m", "packrat_tasks", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    (error,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert error.startswith("error: packrat: No space left on device.")


@pytest.mark.trial
@NEEDS_POSIX
@pytest.mark.parametrize("closed", ["0, 2", "2, 3"], ids=["stdin and stdout", "stderr"])
def test_it_works_without_a_standard_stream(game, watch, closed):
    game.draw("s", noise(1))
    launch = ("-c", WITHOUT_STREAMS % closed)
    subprocess.run([sys.executable, *launch, "report"], cwd=game.root, check=True)
    hook = "echo && echo >&2 && echo > ran"
    watcher = watch(game, "watch", "--exec", hook, command=launch, ready=False)
    watcher.until((game.root / "ran").exists)


def test_repack_names_what_it_cannot_lay_out(game):
    game.draw("s", noise(1))
    game.configure(ATLAS + '[atlas.levels]\neach = "typo/*"\nstable = true\n')
    (error,) = game.packrat("repack", "a", fails=True).errors
    assert "the atlas `a` is not stable" in error
    (error,) = game.packrat("repack", "levels", fails=True).errors
    assert '"typo/*" in `atlas.levels.each` has no art' in error


@pytest.mark.parametrize(
    ("code", "kind"), [("def x(:", "SyntaxError"), ("def task_x(): 1 / 0", "ZeroDivisionError")]
)
def test_a_broken_dodo_is_one_error(game, code, kind):
    game.write("dodo.py", code)
    (error,) = game.packrat("check", fails=True).errors
    assert error.startswith(f"error: dodo.py: {kind}: ")


BY_VARIABLE = """from doit import get_var
from packrat_tasks import atlas_tasks
task_atlas = atlas_tasks(get_var("config", "none.toml"))
"""
BY_DATABASE = """from doit import Globals
from packrat_tasks import atlas_tasks
DOIT_CONFIG = {"backend": %r, "dep_file": "state"}
def task_count():
    print("saved:", Globals.dep_manager.get_values("count"))
    Globals.dep_manager.remove("count")
    return {"actions": [lambda: {"n": 7}]}
task_atlas = atlas_tasks()
"""
DELAYED = """from doit import create_after
from packrat_tasks import atlas_tasks
def task_gen(): return {"actions": ["echo > made"]}
@create_after(executed="gen", creates=["mine"])
def task_mine(): return {"actions": None, "doc": open("made").read()}
task_atlas = create_after(executed="gen", creates=["atlas"])(atlas_tasks())
"""


def test_commands_take_doits_variables(game):
    game.draw("s", noise(1))
    game.write("dodo.py", BY_VARIABLE)
    game.write("hd.toml", ATLAS + "stable = true\nborder = 5\n")
    game.shell("config=hd.toml")
    assert game.packrat("check", "config=hd.toml").output == "Everything is up to date.\n"
    assert '"name": "a"' in game.packrat("report", "a", "--json", "config=hd.toml").output
    assert game.packrat("repack", "config=hd.toml", "a").output.startswith("a: ")
    game.packrat("cache", "info", "x=1", "-f", "dodo.py", "config=hd.toml")


@pytest.mark.parametrize("words", [["check", "a"], ["report", "--jsno"], ["check", "--x=1"]])
def test_other_words_are_refused(capsys, words):
    assert f"unrecognized arguments: {words[1]}" in refusal(capsys, *words)


@pytest.mark.parametrize("backend", ["dbm", "json", "sqlite3"])
def test_a_task_creator_reads_doits_database_and_cannot_change_it(game, backend):
    game.draw("s", noise(1))
    game.write("dodo.py", BY_DATABASE % backend)
    game.doit()
    saved = {path: path.read_bytes() for path in game.root.glob("state*")}
    assert game.packrat("check").output == "saved: {'n': 7}\nEverything is up to date.\n"
    assert saved == {path: path.read_bytes() for path in game.root.glob("state*")}


def test_a_spoiled_database_stops_no_command(game):
    game.draw("s", noise(1))
    game.write(".doit.db", "spoiled")
    game.packrat("cache", "info")


def test_delayed_atlas_tasks_are_found(game):
    game.draw("s", noise(1))
    game.write("dodo.py", DELAYED)
    run = game.packrat("check", fails=True)
    assert "a is not current" in run.output
    assert "the task `mine` cannot be created yet" in run.warnings[0]
    game.doit()
    assert game.packrat("check").output == "Everything is up to date.\n"


def test_the_settings_of_plain_doit_are_used(game):
    game.draw("s", noise(1))
    (game.root / "dodo.py").rename(game.root / "tasks.py")
    game.write("doit.cfg", "[run]\ndodoFile = tasks.py\nnum_process = 2\n")
    game.shell()
    game.packrat("check")
