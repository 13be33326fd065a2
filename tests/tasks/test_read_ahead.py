"""A run reads the cache for all its atlases at the first one. Much can happen before the last."""

import pytest
from support.game import noise

CONFIG = "".join(f'[atlas.{name}]\nsources = "art/{name}"\n' for name in "abc")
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


@pytest.mark.parametrize(
    ("actions", "outcome"),
    [("repaint", "baked"), ("repaint, bake_elsewhere", "up-to-date"), ("repaint, wipe", "baked")],
)
def test_what_a_task_does_between_two_atlases_is_seen(game, actions, outcome):
    game.configure(CONFIG)
    for seed, name in enumerate("abc"):
        game.draw(f"{name}/s", noise(seed))
    game.draw("../new", noise(9))
    game.doit()
    plain = (game.root / "dodo.py").read_text()
    game.write("dodo.py", DODO.format(actions=actions))

    run = game.shell("atlas:a", "between", "atlas:b", "atlas:c")

    assert (run["b"]["outcome"], bool(run["b"]["reasons"])) == (outcome, outcome == "baked")
    game.write("dodo.py", plain)
    game.assert_equals_clean_build()
