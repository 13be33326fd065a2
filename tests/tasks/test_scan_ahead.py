"""A run that finds atlases current scans the rest together. Much can happen before their turn."""

import pytest
from support.game import let_timestamps_age, noise

CONFIG = "".join(f'[atlas.{name}]\nsources = "art/{name}"\n' for name in "xyzbc")
DODO = """\
import os, shutil, subprocess, sys
from packrat_tasks import atlas_tasks

task_atlas = atlas_tasks()

def repaint():
    shutil.copyfile("new.png", "art/b/s.png")

def bake_elsewhere():
    env = {{key: value for key, value in os.environ.items() if key != "PACKRAT_REPORT"}}
    command = [sys.executable, "-m", "doit", "--db-file=other", "atlas:b"]
    subprocess.run(command, env=env, check=True)

def wipe():
    os.remove(".packrat/cache-1.sqlite")

def task_between():
    return {{"actions": [{actions}]}}
"""


def settle(game):
    """Bake, and then let a run remember the timestamps of all the files."""
    game.doit()
    let_timestamps_age()
    game.doit()


@pytest.mark.parametrize(
    ("actions", "outcome"),
    [("repaint", "baked"), ("repaint, bake_elsewhere", "up-to-date"), ("repaint, wipe", "baked")],
)
def test_what_a_task_does_between_two_atlases_is_seen(game, actions, outcome):
    game.configure(CONFIG)
    for seed, name in enumerate("xyzbc"):
        game.draw(f"{name}/s", noise(seed))
    game.draw("../new", noise(9))
    settle(game)
    plain = (game.root / "dodo.py").read_text()
    game.write("dodo.py", DODO.format(actions=actions))

    run = game.shell("atlas:x", "atlas:y", "atlas:z", "between", "atlas:b", "atlas:c")

    assert (run["b"]["outcome"], bool(run["b"]["reasons"])) == (outcome, outcome == "baked")
    game.write("dodo.py", plain)
    game.assert_equals_clean_build()


def test_what_a_task_does_after_its_setup_atlases_is_seen(game):
    game.configure(CONFIG)
    for seed, name in enumerate("xyzbc"):
        game.draw(f"{name}/s", noise(seed))
    game.draw("../new", noise(9))
    settle(game)
    setup = '"setup": ["atlas:x", "atlas:y"], "actions"'
    game.write("dodo.py", DODO.format(actions="repaint").replace('"actions"', setup))

    assert game.shell("between", "atlas:b")["b"]["outcome"] == "baked"


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_each_change_among_many_current_atlases_is_found(game, jobs):
    game.configure('[atlas.a]\neach = "art/*"\n')
    for number in range(60):
        game.draw(f"z{number:02}x/s", noise(number, 2, 2))
    settle(game)
    game.draw("z30x/s", noise(99, 2, 2))
    (game.art / "z35x/s.png").touch()
    (game.out / "a/z59x.png").unlink()

    run = game.shell(PACKRAT_JOBS=jobs)

    busy = {n["atlas"]: n["outcome"] for n in run.lines if n["hashed"] or n["reasons"]}
    assert busy == {"a/z30x": "baked", "a/z35x": "up-to-date", "a/z59x": "restored"}
    assert len(run.lines) == 60
