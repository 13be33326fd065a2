"""Whatever places a lock gives, it is refused or bakes a sound atlas that then stays as it is."""

import numpy as np

from fuzz._project import FRAMES, baked, project
from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.outputs import layout_lock

SETTINGS = "stable = true\nrotate = true\nextrude = 1\nborder = 1\nmax_size = 30\nscales = [1, 0.5]"
HOSTILE = b"""version 1
page 0 width 0
page 999999999 width 999999999
<<<<<<< ours
"p" page 999999999 at 2,2 size 9x4 turned shared 0
=======
"twin" page 999999999 at 3,3 size 9x4
"twin" page 7 at 19,24 size 9x4
"walk" frame 0 page 0 at 2,2 size 6x6
"walk" frame 1 page 7 at 0,999999999 size 6x6
"walk" frame 2 page 7 at 2,2 size 6x6 turned
@0.5x "ui/e\\u0301" page 3 at 9,9 size 3x6
"""


def seeds():
    yield layout_lock.load(project(SETTINGS)[1]).encode()
    yield HOSTILE


def check(data):
    game, job = project(SETTINGS)
    try:
        layout_lock.parse(job, "", decode_text(data))
    except (BadTextError, PackratError):
        return
    game.write("packrat-layouts/a.lock", data)
    assert not baked(job).problems
    atlas = game.read()
    assert max(map(max, atlas.sizes)) <= 30
    assert all(np.array_equal(atlas[name], pixels) for name, pixels in FRAMES.items())
    assert baked(job).outcome == "up-to-date"
