"""`packrat watch` with the user's own tasks."""

import pytest
from support.game import DODO, noise
from support.watching import BOTH_MODES, NEEDS_POSIX, define

pytestmark = NEEDS_POSIX

HOLD = "test -f hold && touch held; while test -f held; do sleep 0.02; done"
# Makes doit's database refuse, as GNU dbm does while another process has it open.
LOCKED_DATABASE = """
import dbm, os

def open_unless_locked(*args, open=dbm.open):
    if os.path.exists("locked"):
        raise OSError(11, "Resource temporarily unavailable")
    return open(*args)

dbm.open = open_unless_locked
"""


@pytest.fixture
def game(game):
    game.draw("s", noise(1))
    return game


@pytest.mark.parametrize("held", ["render", pytest.param("ship", marks=pytest.mark.trial)])
def test_a_tasks_input_is_saved_during_a_build(game, watch, held):
    tasks = {
        "render": {"actions": ["cp seed.png art/made.png"], "file_dep": ["seed.png"]},
        "ship": {"actions": [], "task_dep": ["atlas"]},
    }
    tasks[held]["actions"].append(HOLD)
    define(game, **tasks)
    game.set(after="render")
    game.draw("../seed", noise(2))
    watcher = watch(game)
    game.write("hold", "")
    game.draw("../seed", noise(3))
    for seed in (4, 5, 6, 7):  # Each save falls in the run that the one before it started.
        watcher.until((game.root / "held").exists)
        game.draw("../seed", noise(seed))
        (game.root / "held").unlink()
    watcher.until((game.root / "held").exists)
    (game.root / "held").unlink()
    watcher.until_baked("made", noise(7))


@pytest.mark.parametrize(
    ("write", "runs"),
    [("echo same >", 2), pytest.param("echo more >>", 10, marks=pytest.mark.trial)],
)
def test_tasks_that_write_their_own_and_each_others_inputs_come_to_rest(game, watch, write, runs):
    define(
        game,
        first={"actions": [f"{write} own.txt"], "file_dep": ["own.txt", "log.txt"]},
        second={"actions": [f"{write} log.txt"], "task_dep": ["first"]},
    )
    game.write("own.txt", "")
    game.write("log.txt", "")
    watcher = watch(game)
    watcher.until(lambda: watcher.output.count(".  first") >= runs)
    watcher.until_at_rest()
    assert watcher.output.count(".  first") == runs


@BOTH_MODES
@pytest.mark.trial
def test_a_failing_task_before_an_atlas_is_not_run_for_ever(game, watch, mode):
    define(
        game,
        render={
            "actions": ["cp seed.png art/made.png; test ! -f jam || ! echo $$ >> art/made.png"]
        },
    )
    game.draw("../seed", noise(4))
    game.set(after="render")
    watcher, jam = watch(game, *mode), game.write("jam", "")
    game.draw("s", noise(2))
    watcher.until(lambda: watcher.errors)
    watcher.until_at_rest()
    jam.unlink()
    game.draw("t", noise(3))
    watcher.until_equal_to_clean_build()


def test_a_module_that_a_task_imports_is_followed(game, watch):
    creator = "def task_say():\n    import words\n    return {'actions': [words.COMMAND]}\n"
    game.write("dodo.py", DODO + creator)
    game.write("words.py", "COMMAND = 'touch one'")
    watcher = watch(game)
    game.write("words.py", "COMMAND = oops")
    watcher.until(lambda: "words.py:1: NameError" in watcher.errors[0])
    game.write("words.py", "COMMAND = 'touch two'")
    watcher.until((game.root / "two").exists)


def test_a_save_is_baked_once_a_second_doit_frees_the_database(game, watch):
    game.write("dodo.py", LOCKED_DATABASE + DODO)
    watcher, lock = watch(game), game.write("locked", "")
    game.draw("s", noise(2))
    watcher.until(lambda: "Resource temporarily unavailable" in watcher.errors[0])
    lock.unlink()
    watcher.until(lambda: "All is well again" in watcher.output, seconds=20)
    assert (game.read()["s"] == noise(2)).all()


@pytest.mark.parametrize("mode", [[], pytest.param(["--poll"], marks=pytest.mark.trial)])
def test_a_watch_list_is_followed(game, watch, mode):
    creator = """
import glob, os

def task_render():
    yield {"name": None, "watch": ["src"]}
    for path in glob.glob("src/*.raw"):
        name = os.path.basename(path)[:-4]
        yield {"name": name, "actions": [f"cp {path} art/{name}.png"], "file_dep": [path]}
"""
    game.write("dodo.py", DODO + creator)
    game.set(after="render")
    watcher = watch(game, *mode)
    for seed, name in enumerate("bc", 2):
        game.write(f"src/{name}.raw", game.draw("../spare", noise(seed)).read_bytes())
        watcher.until_baked(name, noise(seed))


@pytest.mark.trial
@pytest.mark.parametrize(
    "args",
    [
        ["ship", "--to", "y", "--poll"],
        ["--poll", "--", "ship", "-f", "y"],
        ["ship", "--poll", "--", "-f", "y"],
    ],
)
def test_a_task_takes_its_own_options(game, watch, args):
    option = {"name": "to", "long": "to", "short": "f", "default": "x"}
    define(game, ship={"actions": ["touch %(to)s"], "params": [option]})
    assert "by polling" in watch(game, *args).output
    assert (game.root / "y").exists()


@pytest.mark.trial
def test_doits_own_settings_are_followed(game, watch):
    option = {"name": "to", "long": "to", "default": "x"}
    define(game, ship={"actions": ["touch %(to)s"], "params": [option]})
    watcher = watch(game)
    game.write("pyproject.toml", '[tool.doit]\nloader = "mine"\n')
    watcher.until(lambda: "mine" in watcher.errors[0])
    game.write("pyproject.toml", '[tool.doit.tasks.ship]\nto = "y"\n')
    watcher.until((game.root / "y").exists)
    watcher.until_well()


@pytest.mark.trial
def test_exec_hears_of_every_name_however_many(game, watch):
    game.doit()
    watcher = watch(game, "--exec", 'echo "$PACKRAT_CHANGED_SOURCES" >> told.txt')
    names = [f"many/{'n' * 200}{n}x" for n in range(200)]
    for name in names:
        game.draw(f"../{name}", noise(1, 2, 2))
    (game.root / "many").rename(game.art / "many")
    due = {f"art/{name}.png" for name in names}
    watcher.until(lambda: set((game.root / "told.txt").read_text().split()) == due)
