"""A small project on disk, for the targets whose input matters only once it is baked."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from support.aseprite_files import animation
from support.game import ATLAS, Game, noise

from packrat_tasks.bake.builder import Builder
from packrat_tasks.config import load_file
from packrat_tasks.model.settings import Job

STILLS = {"p": noise(1, 9, 4), "twin": noise(1, 9, 4), "ui/é": noise(2, 5, 12)}
WALK = [noise(n, 6, 6) for n in (3, 4, 5)]
FRAMES = STILLS | {f"walk_{n:04}": pixels for n, pixels in enumerate(WALK)}


def scratch_folder():
    folder = tempfile.mkdtemp(prefix="packrat-fuzz-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def project(settings):
    """A game that has been baked once, and the job of its atlas."""
    game = Game(scratch_folder() / "game", ATLAS + 'effort = "fast"\n' + settings)
    for name, pixels in STILLS.items():
        game.draw(name, pixels)
    game.write("art/walk.aseprite", animation(WALK))
    workspace, (recipe,) = load_file("packrat.toml", str(game.root))
    job = Job(workspace, recipe)
    assert baked(job).outcome == "baked"
    return game, job


def baked(job):
    return Builder().bake(job._replace(workspace=job.workspace._replace(jobs=1)))
