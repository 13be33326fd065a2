"""Android's `.9.png` files."""

import numpy as np
import pytest
from aseprite_files import BLACK, CLEAR, RED, WHITE
from game import ATLAS, flat, margin, noise
from PIL import Image

PICTURE = margin(noise(1, 9, 6), left=1)
CENTRE = {"x": 2, "y": 1, "w": 5, "h": 3}


def patch(blank=CLEAR, painted=()):
    """PICTURE in a border that marks CENTRE, with more pixels painted at (x, y)."""
    pixels = flat(blank, 12, 8)
    pixels[1:-1, 1:-1] = PICTURE
    pixels[0, 3:8] = pixels[2:5, 0] = BLACK
    for (x, y), colour in dict(painted).items():
        pixels[y, x] = colour
    return pixels


@pytest.mark.parametrize("blank", [CLEAR, WHITE, (9, 9, 9, 0)])
def test_the_markers_give_the_centre_and_are_removed(game, blank):
    game.draw("panel.9.png", patch(blank, {(1, 7): RED, (4, 7): BLACK, (11, 2): BLACK}))
    baked = game.bake()
    assert np.array_equal(baked["panel"], PICTURE)
    assert baked.records["panel"]["scale9Borders"] == CENTRE
    assert not baked.records["panel"]["trimmed"]
    assert game.bake(border=1).records["panel"]["scale9Borders"] == CENTRE  # from the cache
    game.set(rotate=True, max_size=[6, 10])
    assert "10x6 does not fit" in game.doit(fails=True).errors[0]


@pytest.mark.parametrize(("name", "kept"), [("panel", "false"), ("panel.PNG", "true")])
def test_rules_match_the_name_without_its_mark_and_win(game, name, kept):
    game.draw("panel.9.PNG", patch())
    rule = f'{ATLAS}keep_extension = {kept}\n[[atlas.a.sprite]]\nmatch = "{name}"\n'
    game.configure(f"{rule}nine_slice = [1, 1, 1, 1]")
    assert not game.doit().warnings
    assert game.read().records[name]["scale9Borders"] == {"x": 1, "y": 1, "w": 8, "h": 4}
    game.configure(f"{rule}grid = 2")
    (error,) = game.doit(fails=True).errors
    assert "art/panel.9.PNG: grid = [2, 2] cannot cut a nine-patch" in error


def test_renaming_a_file_makes_it_a_nine_patch(game):
    path = game.draw("panel", patch())
    game.bake()
    path.rename(game.art / "panel.9.png")
    assert np.array_equal(game.bake()["panel"], PICTURE)
    game.draw("panel", noise(1))
    assert "both give a frame named `panel`" in game.doit(fails=True).errors[0]


def test_nine_patches_form_runs(game):
    game.draw("glow_1.9.png", patch())
    game.draw("glow_2.9.png", patch())
    assert game.bake(numbered="index", trim="shared").names == ["glow_0000", "glow_0001"]


def test_the_ninth_of_a_run_and_other_types_are_plain(game):
    for name in ("run.9.png", "run.10.png", "v0.9.bmp", "walk.8.png", "walk.9.png"):
        game.draw(name, noise(1))
    game.configure(f'{ATLAS}[[atlas.a.sprite]]\nmatch = "walk"\npivot = [0, 0]')
    (error,) = game.doit(fails=True).errors
    assert "the rule for walk" in error
    assert game.bake().names == ["run.9", "run.10", "v0.9", "walk.8", "walk.9"]


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ([patch(painted={(5, 0): CLEAR})], "its top border has 2 black lines"),
        ([patch(painted={(0, y): CLEAR for y in range(8)})], "its left border has no black line"),
        ([patch(painted={(3, 0): (0, 0, 0, 128)})], "pixel at (3, 0) is #00000080"),
        ([patch(painted={(0, 1): RED})], "pixel at (0, 1) is #ff0000ff"),
        ([patch(painted={(11, 3): (1, 2, 3, 255)})], "pixel at (11, 3) is #010203ff"),
        ([flat(BLACK, 5, 2)], "its 5x2 pixels are all border"),
        ([patch(), patch(WHITE)], "it has several frames"),
    ],
)
def test_bad_markers_are_one_error(game, frames, message):
    more = [Image.fromarray(frame) for frame in frames[1:]]
    game.draw("panel.9.png", frames[0], save_all=bool(more), append_images=more)
    (error,) = game.doit(fails=True).errors
    assert error.startswith("error: art/panel.9.png: it is named as a nine-patch, but ")
    assert message in error
