"""What lies on the pages, under each setting and under all of them together."""

import tempfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support.game import Game, cleared, covered, flat, margin, noise

from packrat_tasks.pages import bleed

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def test_trimming_records_the_offset(game):
    game.draw("s", margin(noise(1, 3, 2), left=1, top=1, right=4, bottom=5))
    record = game.bake().records["s"]
    assert record["trimmed"] is True
    assert record["spriteSourceSize"] == {"x": 1, "y": 1, "w": 3, "h": 2}
    assert record["sourceSize"] == {"w": 8, "h": 8}
    record = game.bake(trim=False).records["s"]
    assert (record["trimmed"], record["frame"]["w"]) == (False, 8)


def test_a_blank_frame_is_kept_as_one_clear_pixel(game):
    for n, pixels in enumerate([noise(1, 32, 32), flat((0, 0, 0, 0), 32, 32), noise(2, 32, 32)], 1):
        game.draw(f"blink_{n}", pixels)
    baked = game.bake(alpha="keep")
    assert baked.records["blink_2"]["spriteSourceSize"] == {"x": 0, "y": 0, "w": 1, "h": 1}
    assert baked["blink_2"].shape == (32, 32, 4)
    assert not baked.stored("blink_2").any()


def test_the_threshold_trims_faint_margins_but_not_faint_insides(game):
    pixels = flat((255, 255, 255, 10), 9, 9)
    pixels[2, 2, 3] = pixels[5, 6, 3] = 11
    game.draw("glow", pixels)
    baked = game.bake(alpha_threshold=10)
    assert baked.records["glow"]["spriteSourceSize"] == {"x": 2, "y": 2, "w": 5, "h": 4}
    assert np.array_equal(baked["glow"][2:6, 2:7], pixels[2:6, 2:7])


def test_a_trimmed_sprite_that_must_turn_lies_clockwise(game):
    shape = noise(1, 5, 9)
    shape[:7, 2:] = 0
    game.draw("ell", margin(shape, left=3, bottom=2))
    baked = game.bake(rotate=True, max_size=[12, 7], border=1)
    record = baked.records["ell"]
    assert record["rotated"] is True
    assert record["frame"] == {"x": 1, "y": 1, "w": 5, "h": 9}
    assert np.array_equal(baked.pages[0][1, 9], shape[0, 0])  # top left goes to top right
    assert np.array_equal(baked["ell"], margin(shape, left=3, bottom=2))


def test_extrusion_repeats_the_edge_into_the_corners(game):
    pixels = flat(BLUE)
    pixels[1:3, 1:3] = RED
    game.draw("tile", pixels)
    baked = game.bake(extrude=3)
    assert baked.records["tile"]["frame"] == {"x": 3, "y": 3, "w": 4, "h": 4}
    assert np.array_equal(baked.pages[0], np.pad(pixels, ((3, 3), (3, 3), (0, 0)), "edge"))


@pytest.mark.parametrize(
    ("alpha", "hidden", "soft"),
    [
        ("auto", (200, 100, 50, 0), (200, 100, 50, 128)),
        ("clear", (0, 0, 0, 0), (200, 100, 50, 128)),
        ("keep", (1, 2, 3, 0), (200, 100, 50, 128)),
        ("bleed", (200, 100, 50, 0), (200, 100, 50, 128)),
        ("premultiply", (0, 0, 0, 0), (100, 50, 25, 128)),
    ],
)
def test_alpha_modes(game, alpha, hidden, soft):
    pixels = flat((200, 100, 50, 128), 3, 3)
    pixels[1, 1] = (1, 2, 3, 0)
    game.draw("s", pixels)
    baked = game.bake(alpha=alpha).stored("s")
    assert (tuple(baked[1, 1]), tuple(baked[0, 0])) == (hidden, soft)


def test_premultiplying_rounds_every_value_to_the_nearest(game):
    value, alpha = np.meshgrid(np.arange(256), np.arange(256))
    game.draw("all", np.dstack([value, value, value, alpha]).astype(np.uint8))
    baked = game.bake(alpha="premultiply", trim=False).stored("all")
    assert np.array_equal(baked[..., 0], (value * alpha + 127) // 255)
    assert np.array_equal(baked[..., 3], alpha)


def test_bleeding_leaves_no_fringe_in_small_mipmaps(game):
    y, x = np.mgrid[:64, :64]
    disc = np.where(((x - 32) ** 2 + (y - 32) ** 2 < 150)[..., None], RED, (255, 255, 255, 0))
    game.draw("disc", disc.astype(np.uint8))
    (page,) = game.bake(alpha="bleed", trim=False).pages
    assert np.array_equal(page[..., 3], disc[..., 3])
    assert (np.array(Image.fromarray(page[..., :3]).reduce(8)) == RED[:3]).all()


def test_bleeding_takes_the_mean_of_the_ring_before_however_a_ring_is_divided(monkeypatch):
    monkeypatch.setattr(bleed, "_AT_ONCE", 7)
    pixels = noise(1, 20, 20)
    pixels[..., 3] = pixels[..., 0] < 8
    expected, known = pixels.astype(int), pixels[..., 3] > 0
    while not known.all():
        before = known.copy()
        for y, x in np.argwhere(~before):
            near = np.s_[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2]
            if before[near].any():
                expected[y, x, :3] = expected[near][before[near], :3].mean(axis=0) + 0.5
                known[y, x] = True
    assert np.array_equal(bleed.bleed(Image.fromarray(pixels)), expected)


def test_bleeding_carries_opaque_white_a_long_way_along_an_edge():
    pixels = np.zeros((3, 3000, 4), np.uint8)
    pixels[:, :2] = pixels[:, 3] = pixels[::2, 2] = 255
    bled = np.asarray(bleed.bleed(Image.fromarray(pixels)))
    assert (bled[..., :3] == 255).all()
    assert np.array_equal(bled[..., 3], pixels[..., 3])


def test_bleeding_reaches_halfway_across_the_padding(game):
    game.draw("red", flat(RED))
    game.draw("blue", flat(BLUE))
    baked = game.bake(alpha="bleed", extrude=0, padding=6, max_size=[14, 4])
    row = [tuple(pixel) for pixel in baked.pages[0][0]]
    left, right = row[0], row[-1]
    assert {left, right} == {RED, BLUE}
    assert row[4:10] == [(*left[:3], 0)] * 3 + [(*right[:3], 0)] * 3


def test_equal_trimmed_pixels_share_a_rectangle_unless_told_not_to(game):
    hidden = margin(noise(1), left=4)
    hidden[0, 0] = (7, 7, 7, 0)
    game.draw("a", hidden)
    game.draw("b", margin(noise(1), top=2))
    game.draw("c", noise(1).reshape(8, 32, 4))  # the same bytes in another shape
    for alias, rectangles in ((True, 2), (False, 3)):
        baked = game.bake(alias=alias)
        assert len({covered(record) for record in baked.records.values()}) == rectangles
        assert np.array_equal(baked["b"], margin(noise(1), top=2))


def test_each_animation_gets_a_page_when_it_fits_one(game):
    for n in range(6):
        game.draw(f"{'walk' if n % 2 else 'jump'}_{n}", noise(n, 30, 30))
    baked = game.bake(max_size=64)
    assert len({(name[:4], page) for name, page in baked.page_of.items()}) == 2


def test_an_animation_too_long_for_a_page_stays_complete(game):
    for n in range(6):
        game.draw(f"walk_{n}", noise(n, 30, 30))
    baked = game.bake(max_size=64)
    assert len(baked.pages) == 2
    assert all(np.array_equal(baked[f"walk_{n}"], noise(n, 30, 30)) for n in range(6))


def test_keeping_animations_together_can_be_traded_for_a_page(game):
    for n in range(12):
        game.draw(f"{'abcd'[n // 3]}_{n}", noise(n, 30, 30))
    assert len(game.bake(max_size=64).pages) == 4
    assert len(game.bake(max_size=64, keep_together=False).pages) == 3


@pytest.mark.parametrize("effort", ["fast", "normal", "best"])
def test_a_page_is_a_sound_png_whichever_filters_its_bands_use(game, effort):
    ramp = np.arange(200, dtype=np.uint8)
    across = np.cumsum(noise(1, 200, 64) % 3, axis=1, dtype=np.uint8)
    down = noise(2, 200, 1) + ramp[:64, None, None]
    pixels = np.concatenate([across, down, noise(3, 200, 30)])
    pixels[..., 3] = 255
    game.draw("s", pixels)
    assert np.array_equal(game.bake(effort=effort)["s"], pixels)

    data, stream, at = game.outputs()["a.png"], b"", 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4])
        assert zlib.crc32(data[at + 4 : end]) == int.from_bytes(data[end : end + 4])
        stream += data[at + 8 : end] if data[at + 4 : at + 8] == b"IDAT" else b""
        at = end + 4
    filters = set(zlib.decompress(stream)[::801])  # zlib checks the combined Adler-32
    assert filters == ({0} if effort == "fast" else {0, 1, 2})


@settings(max_examples=50)
@given(
    st.lists(st.tuples(*[st.integers(1, 40)] * 2, st.integers(0, 5)), min_size=1, max_size=14),
    st.fixed_dictionaries(
        {
            "max_size": st.sampled_from([[64, 64], [70, 150], [200, 90]]),
            "padding": st.integers(0, 3),
            "border": st.integers(0, 3),
            "extrude": st.integers(0, 2),
            "multiple_of": st.sampled_from([1, 4]),
            "alpha": st.sampled_from(["clear", "keep", "bleed"]),
            "packer": st.sampled_from(["auto", "rectpack"]),
            "effort": st.sampled_from(["fast", "normal"]),
            **dict.fromkeys(["trim", "rotate", "alias", "power_of_two", "square"], st.booleans()),
        }
    ),
)
def test_under_any_settings_frames_keep_apart_and_restore_to_their_sources(shapes, chosen):
    sources = {}
    for n, (width, height, seed) in enumerate(shapes):
        pixels = noise(seed, width, height)
        pixels[1::3, 1::2, 3] = 50 * seed
        sources[f"run{n % 3}_{n}"] = margin(pixels, left=seed, bottom=seed % 3)
    with tempfile.TemporaryDirectory() as folder:
        game = Game(Path(folder) / "game")
        for name, pixels in sources.items():
            game.draw(name, pixels)
        baked = game.bake(**chosen)

    assert baked.records.keys() == sources.keys()
    for name, pixels in sources.items():
        assert np.array_equal(baked[name], cleared(pixels))

    reach, gap, edge = chosen["extrude"], chosen["padding"], chosen["border"]
    for sheet, page, size in zip(baked.sheets, baked.pages, baked.sizes, strict=True):
        assert sheet["meta"]["size"] == {"w": size[0], "h": size[1]}
        for side, most in zip(size, chosen["max_size"], strict=True):
            assert side <= most
            assert side % chosen["multiple_of"] == 0
            assert side.bit_count() == 1 or not chosen["power_of_two"]
        assert size[0] == size[1] or not chosen["square"]
        taken, unexplained = np.zeros((size[1] + gap, size[0] + gap), bool), page[..., 3].copy()
        for x, y, w, h in {covered(record) for record in sheet["frames"]}:
            left, top, right, bottom = x - reach, y - reach, x + w + reach, y + h + reach
            assert min(left, top, size[0] - right, size[1] - bottom) >= edge
            assert not taken[top : bottom + gap, left : right + gap].any()
            taken[top : bottom + gap, left : right + gap] = True
            extruded = np.pad(page[y : y + h, x : x + w], [(reach, reach)] * 2 + [(0, 0)], "edge")
            assert np.array_equal(cleared(page[top:bottom, left:right]), cleared(extruded))
            unexplained[top:bottom, left:right] = 0
        assert not unexplained.any()
