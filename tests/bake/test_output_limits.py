"""Atlases that ask for too much are refused, quickly and in little memory."""

import numpy as np
import pytest
from support.game import flat, noise

LOCK = "packrat-layouts/a.lock"
WHOLE_TYPES = ["png8", "webp", "webp-lossless", "avif", "jpeg"]


def cells(game, count, side=1, **settings):
    """So many frames that share no rectangle."""
    game.draw("s", flat(255, count * side, side))
    game.set(alias=False, keep_together=False, **settings)
    with (game.root / "packrat.toml").open("a") as config:
        config.write(f'[[atlas.a.sprite]]\nmatch = "s"\ngrid = {side}\n')


@pytest.mark.parametrize(
    ("count", "side", "settings", "told"),
    [
        (1_001, 1, {"max_size": 1}, "more than the limit of 1,000 pages. Raise `max_size`"),
        (1_001, 3, {"max_size": 4, "padding": 0}, "more than the limit of 1,000 pages"),
        (1, 1, {"max_size": 32768, "multiple_of": 16385}, "a page of 16385x16385, over the limit"),
        (70, 1, {"max_size": 32768, "extrude": 1024}, "Set `max_size` to 16384 or less"),
        (260, 1, {"max_size": 4096, "multiple_of": 4096, "border": 1024, "extrude": 600}, "in all"),
    ],
)
def test_too_much_page_is_refused_before_painting(game, count, side, settings, told):
    cells(game, count, side, effort="fast", **settings)
    run = game.doit(fails=True)
    (error,) = run.errors
    assert error.startswith("error: packrat.toml: `atlas.a` needs ")
    assert told in error
    assert run["a"]["bands_encoded"] == 0


def test_a_lock_that_asks_for_a_vast_page_is_named_and_can_be_repacked(game):
    game.draw("s", noise(1))
    game.set(stable=True, max_size=32768)
    game.write(LOCK, 'version 1\npage 1 width 999999999\n"s" page 1 at 0,32700 size 16x16\n')
    (error,) = game.doit(fails=True).errors
    assert f"{LOCK}: asks for a page of 32768x32716, over the limit" in error
    game.packrat("repack")
    assert game.read().sizes == [(16, 16)]


def test_places_beyond_the_largest_page_ask_for_nothing(game):
    game.draw("s", noise(1))
    game.write(LOCK, 'version 1\npage 1 width 99999\n"s" page 1 at 99999,99999 size 16x16\n')
    assert game.bake(stable=True).sizes == [(16, 16)]


@pytest.mark.trial
def test_a_lock_of_many_vast_pages_is_not_laid_out(game):
    cells(game, 10_000, stable=True, max_size=16384)
    lines = (f'"s" frame {n} page {n + 1} at 16000,16000 size 1x1' for n in range(10_000))
    game.write(LOCK, "\n".join(["version 1", *lines]))
    (error,) = game.capped().errors
    assert f"{LOCK}: asks for more than the limit of 1,000 pages" in error


@pytest.mark.trial
def test_the_most_pages_can_be_baked(game):
    cells(game, 1_000, max_size=1)
    assert "1000 pages" in game.capped(fails=False, seconds=30).output


@pytest.mark.trial
@pytest.mark.parametrize("size", [(16384, 16384), (32768, 8192)])
def test_the_largest_png_takes_little_memory(game, size):
    game.draw("s", noise(1))
    game.set(max_size=size, multiple_of=8192, stable=True)
    game.write(LOCK, 'version 1\n"s" page 1 at {},{} size 16x16\n'.format(*np.subtract(size, 16)))
    assert "1 page of {}x{}".format(*size) in game.capped(fails=False).output


@pytest.mark.trial
@pytest.mark.parametrize("image", WHOLE_TYPES)
@pytest.mark.parametrize("side", [16383, 8192])  # too large to draw, and to encode
def test_a_page_that_memory_cannot_hold_is_named(game, image, side):
    game.draw("s", noise(1))
    game.set(image=image, max_size=side, multiple_of=side)
    (error,) = game.capped().errors
    assert f"a page of {side}x{side}" in error
    assert "Lower `max_size`" in error


@pytest.mark.trial
def test_a_page_too_wide_for_its_type_is_not_drawn(game):
    game.draw("s", noise(1))
    game.set(image="webp", max_size=16384, multiple_of=16384)
    (error,) = game.capped().errors
    assert "webp allows 16383 a side" in error
