"""What must hold of every mesh, checked exactly."""

import numpy as np


def _turns(a, b, xs, ys):
    return (b[0] - a[0]) * (ys - a[1]) - (b[1] - a[1]) * (xs - a[0])


def assert_sound(corners, triangles, visible):
    """`visible` has the pixels of the mesh's rectangle."""
    height, width = visible.shape
    assert all(0 <= x <= width and 0 <= y <= height for x, y in corners)
    assert {n for triangle in triangles for n in triangle} == set(range(len(corners)))
    shapes = np.array(corners)[np.array(triangles)]
    sides = [[(a, b), (b, c), (c, a)] for a, b, c in shapes.tolist()]
    assert all(_turns(a, b, *c) > 0 for a, b, c in shapes.tolist()), "the winding differs"

    # Two triangles are apart if one of them lies wholly outside a side of the other.
    xs, ys = shapes[..., 0], shapes[..., 1]
    outside = np.array([[(_turns(*s, xs, ys) <= 0).all(1) for s in own] for own in sides]).any(1)
    assert (outside | outside.T | np.eye(len(sides), dtype=bool)).all(), "triangles overlap"

    # A pixel is wholly covered if its centre is, and the outline does not pass through it.
    ys, xs = np.nonzero(visible)
    within = [np.all([_turns(*s, xs + 0.5, ys + 0.5) >= 0 for s in own], 0) for own in sides]
    assert np.any(within, 0).all(), "a pixel is left out"
    every = [side for own in sides for side in own]
    for a, b in (side for side in every if side[::-1] not in every):
        turns = np.array([_turns(a, b, xs + dx, ys + dy) for dx in (0, 1) for dy in (0, 1)])
        (left, right), (top, bottom) = sorted((a[0], b[0])), sorted((a[1], b[1]))
        beside = (xs + 1 > left) & (xs < right) & (ys + 1 > top) & (ys < bottom)
        assert not (beside & (turns.min(0) < 0) & (turns.max(0) > 0)).any(), "a pixel is cut"
