"""A sprite that fits no page is refused as soon as that is sure, and no sooner."""

import numpy as np
import pytest
from PIL import Image
from support.aseprite_files import RED, animation, cel_chunk, frame, layer, sprite
from support.game import ATLAS, flat, margin, noise
from support.image_files import gif, gif_frame, saved

from packrat_tasks.model import limits
from packrat_tasks.sources.decode.types import SourceType
from packrat_tasks.sources.read import scaling

WIDE = Image.new("RGB", (40, 10), "red")
GRID = '[[atlas.a.sprite]]\nmatch = "s"\ngrid = {}\n'


@pytest.fixture
def undecoded(monkeypatch):
    """Fails the test if a decoder gives a frame."""
    decode = SourceType.decode

    def watched(*arguments):
        frames = (pytest.fail("it was decoded") for _ in range(1))
        return [part._replace(frames=frames) for part in decode(*arguments)]

    monkeypatch.setattr(SourceType, "decode", watched)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "TGA", "TIFF", "WebP"])
def test_an_opaque_sprite_is_refused_by_its_header(game, undecoded, kind):
    game.write("art/s.png", saved(WIDE, kind))
    game.set(max_size=32)
    assert "s.png: a sprite of 40x10 does not fit" in game.doit(fails=True).errors[0]


@pytest.mark.parametrize(
    ("image", "settings", "told"),
    [
        (WIDE.convert("P"), "", "40x10"),
        (WIDE.convert("RGBA"), "trim = false", "40x10"),
        (WIDE, "scales = [0.25, 0.9]", "36x9 at scale 0.9"),
        (WIDE, "extrude = 7\n" + GRID.format([20, 10]), "20x10 (34x24 once extruded)"),
    ],
)
def test_settings_count_in_that(game, undecoded, image, settings, told):
    game.draw("s", image)
    game.configure(f"{ATLAS}max_size = 32\n{settings}")
    assert f"a sprite of {told} does not fit" in game.doit(fails=True).errors[0]


def test_an_untrimmed_aseprite_file_is_refused_undrawn(game):
    game.write("art/s.ase", sprite(frame(layer(), cel_chunk(0, 2, b"\1\0\1\0junk")), size=(40, 1)))
    game.set(max_size=32, trim=False)
    assert "40x1 does not fit" in game.doit(fails=True).errors[0]


def turned(kind):
    exif = Image.Exif()
    exif[274] = 6
    return saved(WIDE, kind, exif=exif)


DOT = Image.fromarray(margin(flat(RED, 1, 1), right=39, bottom=9))
FITTING = {
    **{kind: (saved(DOT, kind), "") for kind in ("PNG", "GIF", "BMP", "TGA", "TIFF", "WebP")},
    **{f"turned {k}": (turned(k), "") for k in ("PNG", "JPEG", "TIFF", "WebP")},
    "keyed": (saved(WIDE, "PNG", transparency=(255, 0, 0)), ""),
    "small first frame": (gif(40, gif_frame([0])), ""),
    "rotated": (saved(WIDE, "PNG"), "rotate = true"),
    "shrunk": (saved(WIDE, "PNG"), "scales = 0.5"),
    "cut": (saved(WIDE, "PNG"), GRID.format(10)),
    "cut by its layer's rule": (
        animation([np.array(WIDE.convert("RGBA"))]),
        "trim = false\nsplit_layers = true\n" + GRID.format(10).replace('"s"', '"s/layer"'),
    ),
}


@pytest.mark.parametrize("case", FITTING)
def test_what_comes_to_fit_is_baked(game, case):
    data, settings = FITTING[case]
    game.write("art/s.png", data)
    game.configure(f"{ATLAS}max_size = [20, 40]\n{settings}")
    game.doit()


def test_max_size_is_in_no_reading(game):
    game.draw("s", WIDE)
    game.set(max_size=32)
    cold = game.doit(fails=True).errors
    game.bake(max_size=64)
    game.set(max_size=32)
    run = game.doit(fails=True)
    assert (run.errors, run["a"]["decoded"]) == (cold, 0)
    game.set(max_size=128)
    assert game.doit()["a"]["decoded"] == 0


@pytest.mark.parametrize(
    ("max_size", "told"), [(2048, "at least 4900x4900 at scale 100"), (8192, "over the limit of")]
)
def test_a_vast_scale_is_refused_with_nothing_enlarged(game, monkeypatch, max_size, told):
    monkeypatch.setattr(scaling, "resized", lambda *_, **__: pytest.fail("it was enlarged"))
    monkeypatch.setattr(limits, "MAX_ATLAS_PIXELS", max_size * 1000 if max_size > 2048 else 1 << 40)
    game.draw("s", noise(1, 50, 50))
    game.set(scales=[2, 100], max_size=max_size)
    assert told in game.doit(fails=True).errors[0]


@pytest.mark.parametrize("scale_filter", ["smooth", "nearest"])
@pytest.mark.parametrize("threshold", [0, 100, 250])
def test_an_enlarged_sprite_that_just_fits_is_baked(game, scale_filter, threshold):
    pixels = flat((0, 0, 0, 0), 30, 30)
    pixels[3, 3] = pixels[20, 25] = (9, 9, 9, threshold + 1)
    pixels[10:13, 10:13] = RED
    game.draw("s", pixels)
    settings = {"scales": 4, "scale_filter": scale_filter, "alpha_threshold": threshold}
    game.set(**settings)
    game.doit()
    game.set(**settings, max_size=game.read("a@4x").sizes[0])
    game.doit()
