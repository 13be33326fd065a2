"""`palette = true` changes how a page is stored, and no pixel of it."""

import numpy as np
import pytest
from PIL import Image
from support.game import flat, margin, noise, rgba

from packrat_tasks.outputs.recognition import has_page_mark, is_marked_premultiplied


def pixel_art(colours, seed=0, width=61, height=150):
    """It has exactly so many colours, of all kinds of alpha. Those of a smaller count recur."""
    palette = np.array([(n % 256, n // 256, 77, (255, 0, 90)[n % 3]) for n in range(colours)])
    indices = np.random.default_rng(seed).permutation(width * height) % colours
    return palette.astype(np.uint8)[indices.reshape(height, width)]


def page(game):
    """Its mode, its pixels and its bytes."""
    with Image.open(path := game.out / "a.png") as image:
        return image.mode, rgba(path), path.read_bytes()


AS_DRAWN = {"alpha": "keep", "trim": False, "padding": 0}


@pytest.mark.parametrize("colours", [2, 3, 16, 17, 256])
def test_a_page_of_few_colours_is_indexed_exact_and_smaller(game, colours):
    game.draw("art", art := pixel_art(colours))
    game.bake(**AS_DRAWN)
    *_, plain = page(game)
    game.bake(**AS_DRAWN, palette=True)
    mode, pixels, data = page(game)
    assert (mode, has_page_mark(data)) == ("P", True)
    assert np.array_equal(pixels, art)
    assert len(data) < len(plain)


@pytest.mark.parametrize(
    ("alpha", "effort"), [("auto", "normal"), ("bleed", "fast"), ("premultiply", "best")]
)
def test_it_keeps_what_alpha_makes_of_the_pixels(game, alpha, effort):
    for n in range(3):
        game.draw("abc"[n], margin(pixel_art(3, n, 30, 70), 2, 2, 2, 2))
    game.bake(alpha=alpha, effort=effort)
    _, due, _ = page(game)
    game.bake(alpha=alpha, effort=effort, palette=True)
    mode, pixels, data = page(game)
    assert (mode, is_marked_premultiplied(data)) == ("P", alpha == "premultiply")
    assert np.array_equal(pixels, due)


@pytest.mark.parametrize(
    "art", [pixel_art(257), noise(1, 8, 8), flat((9, 9, 9, 255), 1, 1)], ids=["257", "8x8", "1x1"]
)
def test_a_page_that_a_palette_cannot_help_is_unchanged(game, art):
    game.draw("art", art)
    game.bake(**AS_DRAWN)
    *_, plain = page(game)
    game.bake(**AS_DRAWN, palette=True)
    assert page(game)[2] == plain


def test_repaints_across_the_limit_are_cheap_and_equal_a_clean_build(game):
    """Each sprite fills a band, and no band alone has too many colours."""
    for n in range(4):
        game.draw("abcd"[n], pixel_art(200, n, 64, 64))
    game.bake(**AS_DRAWN, palette=True, max_size=[64, 256])
    for seed, (new, mode) in enumerate([(56, "P"), (57, "RGBA"), (58, "RGBA"), (3, "P"), (3, "P")]):
        art = pixel_art(new, seed, 64, 64)
        art[..., 2] = 5
        game.draw("b", art)
        line = game.doit()["a"]
        assert (line["decoded"], line["bands_encoded"]) == (1, 1)
        assert page(game)[0] == mode
        assert np.array_equal(game.read().stored("b"), art)
        game.assert_equals_clean_build()
