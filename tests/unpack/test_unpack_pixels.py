"""Unpacked sprites hold their own pixels and no others, in their true colours."""

import json

import numpy as np
import pytest
from PIL import Image
from support.game import flat, noise, rgba
from support.unpacking import COCOS_3, KEPT, Desk, assert_same, hashed, plist, sprites_in, unpack


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def shown(pixels):
    return pixels * (pixels[..., 3:] > 0)


# Two islands of a sprite that lies turned at (2, 3): a triangle, and a square of two.
CORNERS = [[2, 3], [8, 3], [2, 7], [5, 10], [8, 10], [8, 13], [5, 13]]
TRIANGLES = [[0, 1, 2], [3, 4, 5], [3, 6, 5]]
MESHES = {
    "JSON": hashed(verticesUV=CORNERS, triangles=TRIANGLES),
    "cocos2d": plist(
        COCOS_3
        | {
            "verticesUV": " ".join(map(str, np.ravel(CORNERS))),
            "triangles": " ".join(map(str, np.ravel(TRIANGLES))),
        }
    ),
}


@pytest.mark.parametrize("name", MESHES)
def test_a_polygon_is_cut_along_its_triangles(desk, name):
    y, x = np.mgrid[:10, :6] + 0.5
    inside = np.rot90((x / 6 + y / 4 <= 1) | ((x > 3) & (y > 7)))
    expected = flat(0, 16, 12)
    expected[1:7, 2:12] = KEPT * inside[..., None]
    assert not desk.unpack(MESHES[name]).warnings
    assert_same(sprites_in(desk.out), {"hero": expected})


@pytest.mark.parametrize(
    ("file", "count"), [("Images/test_polygon", 3), ("animations/grossini_dance_poly", 14)]
)
def test_texture_packers_polygons_give_their_sources(shared, tmp_path, file, count):
    project = shared / "data/tps/axmol"
    unpack(project / f"{file}.plist", tmp_path)
    found = {name: shown(pixels) for name, pixels in sprites_in(tmp_path).items()}
    assert len(found) == count
    assert_same(found, {name: shown(rgba(project / f"Images/{name}.png")) for name in found})


CROSSING = "page.png\na\nbounds:0,0,6,6\nb\nbounds:4,4,6,6\n"


def test_regions_that_cross_over_art_are_cut_only_on_request(desk):
    assert '`regions["a"].bounds` overlaps the region "b"' in desk.refusal(CROSSING)
    page = rgba(desk.root / "page.png")
    assert_same(desk.sprites(CROSSING, "--rectangles"), {"a": page[:6, :6], "b": page[4:10, 4:10]})


def test_regions_may_share_clear_pixels_or_lie_in_one_another(desk):
    page = noise(1, 10, 10)
    page[4:6, 4:6] = 0
    Image.fromarray(page).save(desk.root / "page.png")
    found = desk.sprites(CROSSING + "twin\nbounds:0,0,6,6\ndot\nbounds:0,0,1,1\n")
    assert sorted(found) == ["a", "b", "dot", "twin"]


def glow():
    y, x = np.mgrid[-16:16, -16:16]
    pixels = flat((255, 200, 60, 0), 32, 32)
    pixels[..., 3] = (255 - 16 * np.hypot(x, y)).clip(0)
    return pixels


@pytest.mark.parametrize(
    "settings", [{}, {"image": "webp"}, {"image": "png8"}, {"formats": ["aseprite"]}], ids=str
)
def test_undeclared_premultiplying_is_noticed(game, settings):
    game.draw("glow_1", glow())
    game.draw("glow_2", glow())
    for alpha in ("clear", "premultiply"):
        game.set(**{"formats": ["json-hash"], "alpha": alpha} | settings)
        game.doit()
        (file,) = (f for f in game.out.rglob("*.json") if "manifest" not in f.name)
        for page in (*game.out.glob("*.png"), *game.out.glob("*.webp")):  # as another tool's
            page.write_bytes(without_mark(page.read_bytes()))
        run = unpack(file, game.root / alpha, fails=alpha == "premultiply")
    assert "Pass --premultiplied or --straight" in run.output
    assert not (game.root / "premultiply").exists()


def without_mark(data):
    if data.startswith(b"RIFF"):
        return data.replace(b"Packrat", b"Another")
    return data[:33] + data[33 + 12 + int.from_bytes(data[33:37]) :]


def one_colour(desk, colour, **meta):
    Image.fromarray(flat(colour, 4, 4)).save(desk.root / "atlas.png")
    return json.dumps({"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}}, "meta": meta})


@pytest.mark.parametrize(
    ("colour", "meta", "options"),
    [
        ((0, 0, 0, 128), {}, []),
        ((129, 0, 0, 128), {}, []),
        ((90, 0, 0, 128), {}, ["--straight"]),
        ((90, 0, 0, 128), {"premultipliedAlpha": False}, []),
        ((90, 0, 0, 128), {"app": "aseprite", "version": "1.3.7-x64"}, []),
        ((200, 0, 0, 128), {"premultipliedAlpha": True}, ["--straight"]),
    ],
)
def test_straight_colours_are_kept(desk, colour, meta, options):
    found = desk.sprites(one_colour(desk, colour, **meta), *options)
    assert_same(found, {"a": flat(colour, 4, 4)})


def test_a_page_that_cannot_be_premultiplied_as_it_says(desk):
    text = one_colour(desk, (200, 0, 0, 128), premultipliedAlpha=True)
    assert "has colours above their alpha" in desk.refusal(text)


PANEL = "upright.png\npanel\nbounds:2,3,10,6\n"


@pytest.mark.parametrize(("pad", "content"), [("4,1,2,3", slice(5, 10)), ("-1,-1,2,3", slice(0))])
def test_a_pad_is_kept_in_the_markers_of_a_nine_patch(game, pad, content):
    desk = Desk(game.root)
    assert not desk.unpack(f"{PANEL}split:1,2,3,1\npad:{pad}\n").warnings
    expected = np.pad(KEPT, ((1, 1), (1, 1), (0, 0)))
    for line in ((0, slice(2, 9)), (slice(4, 6), 0), (-1, content), (3, -1)):
        expected[line] = (0, 0, 0, 255)
    assert_same(sprites_in(desk.out), {"panel.9": expected})
    rules = (desk.out / "atlas.txt.rules.toml").read_text().replace("atlas.out", "atlas.a")
    game.configure('[atlas.a]\nsources = "out"\n' + rules)
    game.doit()
    assert np.array_equal(game.read()["panel"], KEPT)


def test_a_split_that_takes_a_whole_axis_stretches_it(desk):
    assert not desk.unpack(PANEL + "split:1,2,0,6\n").warnings
    assert desk.rules() == [{"match": ["panel"], "nine_slice": [1, 0, 2, 0]}]


@pytest.mark.parametrize("image", ["png", "png8", "webp-lossless"])
@pytest.mark.parametrize("alpha", ["auto", "premultiply"])
def test_packrats_own_page_says_whether_it_is_premultiplied(game, tmp_path, image, alpha):
    game.draw("shadow", flat((20, 20, 40, 128)))
    game.bake(image=image, alpha=alpha)
    unpack(game.out / "a.json", tmp_path / "out")
    assert rgba(tmp_path / "out/shadow.png")[0, 0].tolist() == [20, 20, 40, 128]
