"""Android's `.9.png` files."""

import json

import numpy as np
import pytest
from PIL import Image
from support.aseprite_files import BLACK, BLUE, CLEAR, RED, WHITE, animation, key, slice_
from support.game import ATLAS, flat, margin, noise
from support.libgdx import regions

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
    assert "art/panel.9.PNG: grid = [2, 2] cannot split a nine-patch" in error


def test_renaming_a_file_makes_it_a_nine_patch(game):
    path = game.draw("panel", patch())
    game.bake()
    path.rename(game.art / "panel.9.png")
    assert np.array_equal(game.bake()["panel"], PICTURE)


@pytest.mark.parametrize("kept", [False, True])
def test_it_stands_for_the_plain_picture_beside_it(game, kept):
    name = "panel.png" if kept else "panel"
    game.draw("panel", noise(1))
    game.bake(keep_extension=kept)
    path = game.draw("panel.9.png", patch())
    assert np.array_equal(game.bake(keep_extension=kept)[name], PICTURE)
    path.unlink()
    assert np.array_equal(game.bake(keep_extension=kept)[name], noise(1))


def test_a_plain_picture_from_another_folder_clashes(game):
    game.draw("x/panel", noise(1))
    game.draw("y/panel.9.png", patch())
    game.configure('[atlas.a]\nsources = ["art/x", "art/y"]')
    assert "both give a frame named `panel`" in game.doit(fails=True).errors[0]


def line(colour, xs, ys):
    return {(x, y): colour for x in xs for y in ys}


NO_TOP, NO_LEFT = line(CLEAR, range(12), [0]), line(CLEAR, [0], range(8))
BOTTOM, RIGHT = line(BLACK, range(2, 8), [7]), line(BLACK, [11], range(1, 5))
SPLIT = [2, 3, 1, 2]
BORDERS = {  # what is painted, and the `split` and the `pad` that are due
    "content": (BOTTOM | RIGHT, SPLIT, [1, 3, 0, 2]),
    "content across": (BOTTOM, SPLIT, [1, 3, -1, -1]),
    "content as split": (line(BLACK, range(3, 8), [7]) | line(BLACK, [11], [2, 3, 4]), SPLIT, None),
    "content only": (NO_TOP | NO_LEFT | RIGHT, [0, 0, 0, 0], [-1, -1, 0, 2]),
    "unpacked": (BOTTOM | line(BLACK, [11], range(8)), SPLIT, [1, 3, -1, -1]),
    "off-black dot": ({(11, 3): (1, 2, 3, 255)}, SPLIT, [-1, -1, 2, 3]),
    "no left": (NO_LEFT, [2, 3, 0, 6], None),
    "no top": (NO_TOP, [0, 10, 1, 2], None),
    "no line": (NO_TOP | NO_LEFT, None, None),
    "two lines": ({(5, 0): CLEAR}, [2, 6, 1, 2], None),
    "smudges": ({(2, 0): (0, 0, 0, 128), (10, 0): RED}, SPLIT, None),
}


def test_libgdx_gets_what_its_own_packer_gives(game):
    for name, (painted, *_) in BORDERS.items():
        game.draw(f"{name}.9.png", patch(painted=painted))
    for border in (0, 1):  # and then from the cache
        baked = game.bake(formats=["libgdx", "json-array"], border=border)
        found = {r["name"]: (r.get("split"), r.get("pad")) for r in regions(game.out / "a.atlas")}
        assert found == {name: due[1:] for name, due in BORDERS.items()}
    assert all(np.array_equal(baked[name], PICTURE) for name in BORDERS)
    assert baked.records["no left"]["scale9Borders"] == CENTRE | {"y": 0, "h": 6}


def test_the_content_area_is_scaled_and_outlasts_a_rule(game):
    game.draw("panel.9.png", patch(painted=BOTTOM | NO_LEFT))
    rule = '[[atlas.a.sprite]]\nmatch = "panel"\nnine_slice = [1, 2, 3, 1]'
    for more, split in (("", [4, 6, 0, 12]), (rule, [2, 6, 4, 2])):
        game.configure(f'{ATLAS}formats = "libgdx"\nscales = [2]\n{more}')
        game.doit()
        (region,) = regions(game.out / "a@2x.atlas")
        assert (region["split"], region["pad"]) == (split, [2, 6, -1, -1])


def test_a_decimal_name_without_lines_is_not_cropped(game):
    game.draw("zoom_0.9.png", margin(noise(1), 1, 1, 1, 1))
    (error,) = game.doit(fails=True).errors
    assert "art/zoom_0.9.png: it is named as a nine-patch, but its top and left" in error


@pytest.mark.parametrize("scale_filter", ["smooth", "nearest"])
def test_a_variant_keeps_each_colour_in_its_part(game, scale_filter):
    panel = flat(RED, 11, 9)
    panel[3:5, 3:8] = BLUE
    marked = margin(panel, 1, 1, 1, 1)
    marked[0, 4:9] = marked[4:6, 0] = BLACK
    game.draw("marked.9.png", marked)
    game.draw("ruled", panel)
    game.draw("overruled.9.png", margin(panel, 1, 1, 1, 1))
    two = [slice_(f"{x}", key(0, (x, 0, 11, 9), center=(3, 3, 5, 2))) for x in (0, 11)]
    game.write("art/one.ase", animation([panel], two[0]))
    game.write("art/two.ase", animation([np.hstack([panel, panel])], *two))
    scales = [0.3, 0.5, 0.75, 1.37, 2]
    game.configure(
        f'{ATLAS}scales = {scales}\nscale_filter = "{scale_filter}"\n'
        'formats = ["json-array", "aseprite"]\n'
        '[[atlas.a.sprite]]\nmatch = "*ruled"\nnine_slice = [3, 3, 3, 4]'
    )
    game.doit()
    for scale in scales:
        baked = game.read(f"a@{scale}x")
        for name in ("marked", "ruled", "overruled", "one"):
            x, y, w, h = baked.records[name]["scale9Borders"].values()
            due = flat(RED, *baked[name].shape[1::-1])
            due[y : y + h, x : x + w] = BLUE
            assert np.array_equal(baked[name], due), (name, scale)
        sheet = json.loads((game.out / f"a@{scale}x/two.aseprite.json").read_bytes())
        for item in sheet["meta"]["slices"]:
            bounds, centre = item["keys"][0]["bounds"], item["keys"][0]["center"]
            corner = baked["two"][bounds["y"] + centre["y"] :, bounds["x"] + centre["x"] :]
            assert (corner[: centre["h"], : centre["w"]] == BLUE).all()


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
        ([patch(painted={(8, 0): (0, 0, 0, 128)})], "pixel at (8, 0) is #00000080"),
        ([patch(painted={(0, 1): RED})], "pixel at (0, 1) is #ff0000ff"),
        ([patch(painted=RIGHT | {(11, 3): (1, 2, 3, 255)})], "pixel at (11, 3) is #010203ff"),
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
