"""SVG sources, with their linked pictures and fonts."""

import gzip

import numpy as np
import pytest
from PIL import ImageFont
from support.game import ATLAS, flat, let_timestamps_age, noise

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)
FILL = '<rect width="100%" height="100%" fill="red"/>'
FONT = ImageFont.load_default(10).font_bytes  # Aileron
TEXT = '<text y="7" font-size="8" {}>{}</text>'


def svg(body=FILL, size='width="8" height="8"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'


def showing(link):
    return svg(f'<image href="{link}" width="8" height="8"/>')


@pytest.mark.parametrize(
    ("size", "pixels"),
    [
        ('width="10.4" height="7"', (10, 7)),
        ('width="10mm" height="5mm" viewBox="0 0 10 5"', (38, 19)),
        ('viewBox="0 0 9 5"', (9, 5)),
        ('width="18" viewBox="0 0 9 5"', (18, 10)),
    ],
)
def test_each_variant_fills_the_size_that_a_png_gets(game, size, pixels):
    game.write("art/v.svg", svg(size=size))
    game.write("art/z.svgz", gzip.compress(svg(size=size).encode()))
    game.draw("p", flat(RED, *pixels))
    game.bake(scales=[1, 0.5, 1.5, 3])
    for variant in ("a", "a@0.5x", "a@1.5x", "a@3x"):
        baked = game.read(variant)
        assert np.array_equal(baked["v"], baked["p"]), variant
        assert np.array_equal(baked["z"], baked["p"]), variant


def test_a_colour_key_applies_to_every_variant(game):
    game.write("art/v.svg", svg(FILL + '<rect width="4" height="8" fill="blue"/>'))
    game.bake(scales=[1, 2], color_key="#0000ff")
    for variant, side in (("a", 8), ("a@2x", 16)):
        alpha = game.read(variant)["v"][..., 3]
        assert alpha.tolist() == [[0] * (side // 2) + [255] * (side // 2)] * side


@pytest.mark.parametrize("rule", ["", "grid = 4", "nine_slice = [2, 2, 2, 2]"])
def test_a_variant_is_drawn_from_the_vectors(game, rule):
    game.write("art/v.svg", svg(FILL + '<rect width="0.25" height="8" fill="blue"/>'))
    rule = rule and f'[[atlas.a.sprite]]\nmatch = "v"\n{rule}'
    game.configure(f"{ATLAS}scales = [4]\n{rule}")
    game.doit()
    baked = game.read("a@4x")
    first = baked[baked.names[0]]
    assert (first[:, 0] == BLUE).all()
    assert (first[:, 1:] == RED).all()


def test_linked_pictures_are_inputs_and_neighbours_are_not(game):
    game.write("art/v.svg", showing("../parts/inner.svg"))
    game.write("art/plain.svg", svg())
    game.write("parts/inner.svg", showing("a%20b.png"))
    for colour in (RED, BLUE):
        game.draw("../parts/a b.png", flat(colour, 8, 8))
        report = game.doit()["a"]
        assert (game.read()["v"] == colour).all()
    assert report["decoded"] == 1
    game.assert_equals_clean_build()
    game.draw("neighbour", noise(1))
    assert game.doit()["a"]["decoded"] == 1
    game.assert_equals_clean_build()
    let_timestamps_age()
    assert game.doit().outcomes == {"a": "up-to-date"}
    imports = game.shell(PYTHONPROFILEIMPORTTIME="1").output
    assert "resvg" not in imports
    assert "PIL" not in imports


def test_the_watcher_sees_linked_pictures(game, watch):
    game.write("art/v.svg", showing("../parts/p.png"))
    game.write("art/w.svg", showing("q.png"))
    links = "../parts/p.png", "q.png"
    for link in links:
        game.draw(link, flat(RED, 8, 8))
    watcher = watch(game)
    for link, name in zip(links, "vw", strict=True):
        game.draw(link, flat(BLUE, 8, 8))
        watcher.until_equal_to_clean_build()
        assert (game.read()[name] == BLUE).all()


def test_fonts_draw_text_and_are_inputs(game):
    game.write("fonts/Title.ttf", FONT)
    game.write("art/t.svg", svg(TEXT.format('font-family="Nope, sans-serif"', "H")))
    game.write("art/plain.svg", svg())
    game.configure('[atlas.ui]\nsources = "art"\nfonts = ["fonts/Title.ttf"]\n')
    game.doit()
    assert game.read("ui")["t"][..., 3].sum() > 1000
    game.write("fonts/Title.ttf", FONT + bytes(4))
    assert game.doit()["ui"]["decoded"] == 1
    game.assert_equals_clean_build()
    game.write("fonts/Title.ttf", FONT[:50])
    assert "fonts/Title.ttf is damaged" in game.doit(fails=True).output
    (game.root / "fonts/Title.ttf").unlink()
    assert "in `fonts` does not exist" in game.doit(fails=True).output


BAD = {
    "needs a font": svg(TEXT.format("", "Hi")),
    "needs the font Nope": svg("<style>.a{font:8px Nope}</style>" + TEXT.format('class="a"', "Hi")),
    "U+6F22": svg(TEXT.format("", "\u6f22")),
    "art/gone.png is missing": showing("gone.png"),
    "the URL": showing("https://example.invalid/a.png"),
    "outside the project": showing("../../a.png"),
    "in an embedded picture": showing("data:image/png;base64,iVBORw0KGgoAAAAN"),
    "inside another": showing("../t.svg"),
    "link to each other": showing("v.svg"),
    "from b.svg#g": svg('<rect width="8" height="8" style="fill:url(b.svg#g)"/>'),
    "damaged": svg()[:-9],
    "cut off": gzip.compress(svg().encode(), mtime=0)[:-12],
    "not plain text": '<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>' + svg("&b;"),
    "entities expand": f'<!DOCTYPE svg [<!ENTITY a "{"x" * 9000}">]>' + svg("&a;" * 9000),
    "200 levels": svg("<g>" * 300 + "</g>" * 300),
    "32,768 a side": svg(size='width="99999" height="1"'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_drawing_is_one_error(game, cause):
    game.write("art/v.svg", BAD[cause])
    game.write("f.ttf", FONT)
    game.write("t.svg", svg(TEXT.format("", "Hi")))
    game.set(**{} if cause == "needs a font" else {"fonts": "f.ttf"})
    (error,) = game.doit(fails=True).errors
    assert "art/v.svg" in error
    assert cause in error
