"""Art whose meshes are far smaller than their rectangles, and shows any turn, mirror or shift."""

import numpy as np

from support import scene
from support.game import flat, margin, noise


def _cut(seed, width, height, keep):
    y, x = np.mgrid[:height, :width]
    return noise(seed, width, height) * keep(x, y)[..., None].astype(np.uint8)


ART = {
    "blank": flat((0, 0, 0, 0), 6, 4),
    "hook": margin(_cut(1, 16, 22, lambda x, y: (x < 4) | (y > 17)), 2, 4, 6, 2),
    "islands": margin(_cut(2, 28, 14, lambda x, y: (x + y < 8) | (x > 21) & (y > 7)), 2, 4, 4, 2),
    "plain": margin(noise(3, 8, 6), 2, 2),
    "wedge": margin(_cut(4, 26, 12, lambda x, y: x >= 2 * y), 4, 2, 2, 6),
}
PIVOTS = {"islands": (17, 20), "hook": (6, 14)}
TURNED = {"islands", "wedge"}
MESHED = ART.keys() - {"plain"}


def draw_art(game):
    for name, pixels in ART.items():
        game.draw(name, pixels)


def bake(game, formats, settings="", *, rotate=True):
    """On several pages, which with `rotate` are too narrow for `TURNED` to stand upright."""
    draw_art(game)
    shape = "rotate = true\nmax_size = [20, 32]" if rotate else "max_size = [32, 24]"
    rules = """sprite = [
        { match = "plain", mesh = false },
        { match = "islands", pivot = [0.5, 1] },
        { match = "hook", pivot = [0.25, 0.5] },
    ]"""
    assert not scene.bake(game, formats, f"mesh = true\n{shape}\n{rules}\n{settings}").warnings
    assert (game.out / "sprites_2.png").exists()


def drawn(page, size, vertices, uvs, triangles):
    """What a GPU draws on the untrimmed canvas: each pixel whose centre is in a triangle."""
    canvas = np.zeros((*size, 4), np.uint8)
    y, x = np.indices(size)
    centres = np.dstack([x + 0.5, y + 0.5, np.ones(size)])
    for three in np.reshape(triangles, (-1, 3)):
        corners = np.column_stack([np.reshape(vertices, (-1, 2))[three], np.ones(3)])
        weights = centres @ np.linalg.inv(corners)
        inside = (weights > -1e-9).all(axis=2)
        u, v = (weights[inside] @ np.reshape(uvs, (-1, 2))[three]).astype(int).T
        canvas[inside] = page[v, u]
    return canvas
