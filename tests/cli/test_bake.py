"""`packrat bake`, for installs that put no doit on the path."""

import pytest
from support.game import DODO, noise

TASKS = """
from doit import create_after
from packrat_tasks import atlas_tasks

DOIT_CONFIG = {"default_tasks": ["deploy"]}
task_art = %s
def task_deploy(): return {"actions": ["echo > deployed"]}
def task_export(): return {"actions": ["echo > exported"]}
"""


@pytest.fixture
def project(game):
    for n, name in enumerate(["ui/ok", "levels/cave/rock", "levels/wood/tree"]):
        game.draw(name, noise(n))
    game.configure('[atlas.levels]\neach = "art/levels/*"\n[atlas.ui]\nsources = "art/ui"\n')
    return game


def test_it_bakes_what_doit_does(project):
    assert set(project.packrat("bake", process=True, PATH="").outcomes.values()) == {"baked"}
    project.assert_equals_clean_build()
    assert set(project.doit().outcomes.values()) == {"up-to-date"}


def test_it_takes_atlases_and_tables(project):
    assert project.packrat("bake", "ui").outcomes == {"ui": "baked"}
    assert project.packrat("bake", "levels").outcomes.keys() == {"levels/cave", "levels/wood"}
    assert "Perhaps you meant `levels`" in project.packrat("bake", "level", fails=True).errors[0]


@pytest.mark.parametrize(
    "creator", ["atlas_tasks()", "create_after('export', creates=['art'])(atlas_tasks())"]
)
def test_it_runs_only_the_tasks_that_atlases_need(project, creator):
    project.write("dodo.py", TASKS % creator)
    project.configure('[atlas.ui]\nsources = "art/ui"\nafter = "export"\n')
    assert project.packrat("bake").outcomes == {"ui": "baked"}
    assert (project.root / "exported").exists()
    assert not (project.root / "deployed").exists()


def test_each_failure_is_one_error(project):
    project.write("art/ui/bad.png", "no picture")
    assert len(project.packrat("bake", process=True, fails=True).errors) == 1
    project.configure("colour = 1")
    assert "`colour`" in project.packrat("bake", fails=True).errors[0]
    project.write("dodo.py", DODO.partition("\n")[0])
    assert "has no atlas tasks" in project.packrat("bake", fails=True).errors[0]
    (project.root / "dodo.py").unlink()
    assert "packrat init" in project.packrat("bake", fails=True).errors[0]


def test_it_takes_a_profile(project):
    project.configure('[atlas.ui]\nsources = "art/ui"\n[profile.release]\nimage = "webp"\n')
    project.packrat("bake", "ui", "--profile", "release")
    assert "ui.webp" in project.outputs()
    assert "release" in project.packrat("bake", "--profile", "relase", fails=True).errors[0]


def test_a_profile_that_a_bundler_would_not_ship_is_refused(game):
    profiles = '[profile.same]\n[profile.in]\noutput = "public/x"\n[profile.out]\noutput = "x"\n'
    game.draw("s", noise(1))
    game.configure(f'output = "public/atlases"\n[atlas.a]\nsources = "art"\n{profiles}')
    for profile in ("same", "in"):
        game.packrat("bake", "--profile", profile, "--public", "public", process=True)
    run = game.packrat("bake", "--profile", "out", "--public", "public", process=True, fails=True)
    assert "go to x, but only what lies in public is shipped" in run.errors[0]
