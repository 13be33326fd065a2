"""A boxer whose fist is the only red on him, and has a slice around it."""

import numpy as np

from support import aseprite_files as ase
from support.game import flat

NOTE = 'hits "hard" \\ é\n]] Vector2(1, 2)'
FISTS = [None, (12, 4, 6, 4), (16, 2, 8, 6)]  # on the frames of `boxer/jab`
FRAMES = [f"boxer_{n:04}" for n in range(len(FISTS))]
RED = (255, 0, 0, 255)


def draw_boxer(game, fists=FISTS):
    """He is trimmed and has a pivot. Beside him is a still with no slices."""
    images = [flat((0, 0, 0, 0), 28, 16) for _ in fists]
    for image, fist in zip(images, fists, strict=True):
        image[2:14, 4:10] = (0, 0, 255, 255)
        x, y, width, height = fist or (0, 0, 0, 0)
        image[y : y + height, x : x + width] = RED
    keys = (ase.key(n, fist, pivot=(2, 2)) for n, fist in enumerate(fists) if fist)
    marks = (
        ase.tags(ase.tag("jab", 0, 2)),
        ase.slice_("feet", ase.key(0, (4, 10, 6, 4), pivot=(2, 4))),
        ase.slice_("fist", *keys),
        ase.user_data(NOTE),
    )
    game.write("art/boxer.aseprite", ase.animation(images, *marks))
    game.draw("wall", flat((0, 255, 0, 255)))


def red_box(screen):
    """The rectangle of the red pixels, or None."""
    rows, columns = np.nonzero((screen[..., :3] == RED[:3]).all(axis=2))
    if not len(rows):
        return None
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
