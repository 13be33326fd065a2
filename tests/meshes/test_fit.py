"""Whatever the art, a mesh covers it, stays in its rectangle and draws nothing twice."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support.mesh_checks import assert_sound

from packrat_tasks.base.raster import Pixels
from packrat_tasks.meshes.convex import convex_shapes, hull_of
from packrat_tasks.meshes.fit import fit_mesh
from packrat_tasks.meshes.masks import mask_of
from packrat_tasks.meshes.rings import doubled_area
from packrat_tasks.model.geometry import Mesh


def fitted(visible, most):
    pixels = np.zeros((*visible.shape, 4), np.uint8)
    pixels[..., 3] = visible
    mesh = fit_mesh(mask_of(Pixels(visible.shape[1], pixels.tobytes()), 0), most)
    assert_sound(mesh.corners, mesh.triangles, visible)
    assert len(mesh.corners) <= max(most, 4)
    return mesh


def random_art(rng):
    width, height = (int(side) for side in rng.integers(1, rng.choice([8, 40, 120]), 2))
    if rng.random() < 0.3:
        return rng.random((height, width)) < rng.choice([0.003, 0.03, 0.3, 0.6, 0.95])
    image = Image.new("1", (width, height))
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(1, 9)):
        xs, ys = rng.integers(0, width, 3).tolist(), rng.integers(0, height, 3).tolist()
        box, fill = (min(xs), min(ys), max(xs), max(ys)), int(rng.random() < 0.8)
        points, thickness = list(zip(xs, ys, strict=True)), int(rng.integers(1, 4))
        match rng.integers(5):
            case 0:
                draw.ellipse(box, fill)
            case 1:
                draw.ellipse(box, outline=1, width=thickness)
            case 2:
                draw.rectangle(box, outline=fill, width=thickness)
            case 3:
                draw.line(points, fill, thickness)
            case _:
                draw.polygon(points, fill)
    return np.array(image)


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 1000), marks=pytest.mark.trial)], ids=str
)
def test_random_art_gets_a_sound_mesh(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        fitted(random_art(rng), int(rng.choice([3, 4, 5, 7, 9, 12, 16, 16, 24, 60, 255])))


Y, X = np.indices((64, 64))
RADIUS = np.hypot(X - 31.5, Y - 31.5)
SHAPES = {  # each with the corners that it gets, and the most that it may draw
    "solid": (X >= 0, 16, 64 * 64),
    "blank": (X < 0, 3, 0.5),
    "one pixel": ((X == 9) & (Y == 5), 16, 1),
    "a line": (Y == 7, 16, 64),
    "pixels that touch at corners": (X == Y, 16, 64 * 3),
    "an L": ((X < 8) | (Y < 8), 6, 960),
    "two islands": ((X < 8) & (Y < 8) | (X > 55) & (Y > 55), 8, 128),
    "a frame": ((abs(X - 31.5) > 28) | (abs(Y - 31.5) > 28), 8, 960),
    "a ring": ((RADIUS > 26) & (RADIUS < 32), 16, 64 * 32),
    "an island in a ring": ((RADIUS > 27) & (RADIUS < 32) | (RADIUS < 4), 32, 64 * 32),
    "a chessboard": ((X + Y) % 2 == 0, 16, 64 * 64),
    "a wedge": (X + Y < 30, 3, 31 * 31 / 2),
}


@pytest.mark.parametrize(("visible", "most", "area"), SHAPES.values(), ids=SHAPES)
def test_islands_and_hollows_are_left_out(visible, most, area):
    mesh = fitted(visible, most)
    assert len(mesh.corners) <= most
    assert mesh.area <= area


@pytest.mark.parametrize("most", [10, 16])
def test_a_thin_star_draws_no_more_than_a_convex_outline(most):
    for rays in range(6, 24):
        image = Image.new("RGBA", (96, 96))
        for angle in np.arange(rays) * 2 * np.pi / rays:
            tip = 48 + 44 * np.cos(angle), 48 + 44 * np.sin(angle)
            ImageDraw.Draw(image).line([(48, 48), tip], "red")
        image.putpixel((20, 30), (255, 0, 0, 255))
        mask = mask_of(Pixels(image.width, image.tobytes()), 0)
        (convex,) = next(convex_shapes(hull_of(mask), most, image.size))
        assert fitted(np.array(image)[..., 3] > 0, most).area <= doubled_area(convex) / 2


def test_an_outline_with_few_enough_corners_is_followed_exactly():
    visible = (X // 8 + Y // 8 < 5) | (X > 57) & (Y > 57) | (X > 57) & (Y > 50) & (Y < 56)
    assert fitted(visible, 60).area == visible.sum()


@pytest.mark.parametrize("most", [3, 4])
def test_trimmed_art_with_four_corners_gets_its_rectangle(most):
    assert fitted(abs(X - 31.5) + abs(Y - 31.5) <= 32, most) == Mesh.rectangle(64, 64)


def test_a_triangle_is_found_for_art_that_touches_no_corner():
    image = Image.new("1", (90, 90))
    ImageDraw.Draw(image).regular_polygon((45, 45, 25), 6, rotation=17, fill=1)
    mesh = fitted(visible := np.array(image), 3)
    assert len(mesh.corners) == 3
    assert mesh.area < 1.7 * visible.sum()  # Around a hexagon, the least is 1.5 times its area.


@pytest.mark.trial
@pytest.mark.parametrize("share", [0.00001, 0.0005, 0.02])
def test_a_huge_cloud_of_specks_is_outlined(share):
    y, x = np.ogrid[-2048:2048, -2048:2048]
    specks = np.random.default_rng(1).random((4096, 4096), np.float32) < share
    assert fitted(specks & (x * x + y * y < 2048**2), 16).area < 0.82 * 4096**2
