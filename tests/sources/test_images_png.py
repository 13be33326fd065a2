"""PNG and APNG decode to exactly the pixels that the standard describes."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image
from support.image_files import (
    BLUE,
    CLEAR,
    GREEN,
    RED,
    apng,
    apng_frame,
    chunk,
    durations,
    frames,
    noise,
    png,
    raster,
    refusal,
    saved,
    still,
)

from packrat_tasks.sources.decode.images import decode_image, png_raster

DOT = chunk(b"IDAT", raster(RED))


@pytest.fixture(params=["as small", "as large"])
def either_way(request, monkeypatch):
    """A large raster is read in another way."""
    if request.param == "as large":
        monkeypatch.setattr(png_raster, "_MOST_INFLATED_BYTES", 0)


def words(*values):
    return struct.pack(f">{len(values)}H", *values)


def test_pngsuite_matches_the_reference(shared, either_way):
    paths = sorted((shared / "data/pngsuite").glob("*.png"))
    assert len(paths) == 161
    for path in paths:
        ((image, _),) = decode_image(path.read_bytes())
        ours = np.array(image)
        ours[ours[..., 3] == 0] = 0  # the reference keeps no colour under alpha 0
        with Image.open(shared / "data/pngsuite-rgba" / path.name) as reference:
            assert np.array_equal(ours, reference), path.name


# Depth, colour type, a row of two pixels, the key that matches the first, and their grey levels.
KEYED = [
    (1, 0, [0b1000_0000], [1], (255, 0)),
    (2, 0, [0b0110_0000], [1], (85, 170)),
    (4, 0, [0x3F], [3], (51, 255)),
    (8, 0, [128, 129], [128], (128, 129)),
    (16, 0, words(0x8000, 0x8001), [0x8000], (128, 128)),
    (8, 2, [9, 9, 9, 8, 8, 8], [9, 9, 9], (9, 8)),
    (16, 2, words(200, 200, 200, 200, 200, 201), [200, 200, 200], (1, 1)),
]


@pytest.mark.parametrize(("depth", "colour_type", "row", "key", "greys"), KEYED)
def test_key_is_compared_at_full_depth(depth, colour_type, row, key, greys):
    expected = [(*[greys[0]] * 3, 0), (*[greys[1]] * 3, 255)]
    keyed = chunk(b"tRNS", words(*key))
    assert still(png((2, 1), depth, colour_type, keyed, chunk(b"IDAT", raster(row)))) == expected
    frame = apng_frame(row, width=2)
    animation = apng(2, frame, frame, depth=depth, colour_type=colour_type, before=keyed)
    assert frames(animation) == [expected, expected]


def test_sixteen_bits_are_rounded():
    rgba = png((1, 1), 16, 6, chunk(b"IDAT", raster(words(128, 129, 0xFF00, 0x8000))))
    grey_alpha = png((1, 1), 16, 4, chunk(b"IDAT", raster(words(129, 0xFF00))))
    assert still(rgba) == [(0, 1, 254, 128)]
    assert still(grey_alpha) == [(1, 1, 1, 254)]


def test_palette_keeps_hidden_colours_and_ignores_gamma():
    tables = chunk(b"PLTE", bytes(range(1, 10))), chunk(b"tRNS", b"\0\x80")
    data = png(
        (3, 1), 8, 3, chunk(b"gAMA", b"\0\0\1\0"), *tables, chunk(b"IDAT", raster([0, 1, 2]))
    )
    assert still(data) == [(1, 2, 3, 0), (4, 5, 6, 128), (7, 8, 9, 255)]


def test_harmless_oddities_are_accepted():
    bad_text = chunk(b"tEXt", b"a\0b")[:-4] + bytes(4)
    data = png((1, 1), 8, 6, bad_text, chunk(b"prIv", b"x"), chunk(b"IDAT"), DOT) + b"trailing"
    assert still(data) == [RED]


def test_no_last_pixel_is_mistaken_for_a_missing_one(either_way):
    for grey in range(256):
        assert still(png((1, 1), 8, 0, chunk(b"IDAT", raster([grey])))) == [(grey, grey, grey, 255)]


def test_every_flipped_byte_is_noticed():
    data = png(
        (1, 1), 8, 3, chunk(b"PLTE", b"abc"), chunk(b"tRNS", b"d"), chunk(b"IDAT", raster([0]))
    )
    for at in range(len(data)):
        refusal(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (png((1, 2), 8, 6, DOT), "its pixels end early"),
        (png((1, 2), 8, 6, DOT, interlace=1), "its pixels end early"),
        (png((1, 1), 8, 6, chunk(b"IDAT", raster(RED)[:-4] + bytes(4))), "damaged"),
        (png((1, 1), 8, 6, chunk(b"IDAT", zlib.compress(b"\5abcd"))), "damaged"),
        (png((1, 1), 8, 6), "damaged"),
        (png((1, 1), 8, 3, DOT), "it has no palette"),
        (png((1, 1), 4, 6, DOT), "its header is invalid"),
        (png((1, 1), 8, 6, chunk(b"NEWS"), DOT), "uses the chunk 'NEWS'"),
        (apng(1, apng_frame(RED), count=2), "declares 2 frames but has 1"),
        (apng(1, apng_frame(RED), apng_frame(RED, left=1)), "outside the canvas"),
    ],
)
def test_broken_rules_are_refused(data, cause, either_way):
    assert cause in refusal(data).cause


def test_over_follows_the_standard_with_partial_alpha():
    under = apng_frame([*BLUE, 0, 0, 255, 128, *CLEAR], width=3)
    over = apng_frame([255, 0, 0, 128] * 3, width=3, blend=1)
    expected = [(128, 0, 127, 255), (170, 0, 85, 192), (255, 0, 0, 128)]
    assert frames(apng(3, under, over))[1] == expected


@pytest.mark.parametrize(("dispose", "left_behind"), [(0, GREEN), (1, CLEAR), (2, RED)])
def test_disposal(dispose, left_behind):
    parts = apng_frame(RED * 2, width=2), apng_frame(GREEN, left=1, dispose=dispose)
    expected = [[RED, RED], [RED, GREEN], [BLUE, left_behind]]
    assert frames(apng(2, *parts, apng_frame(BLUE))) == expected


def test_default_image_outside_the_animation_is_left_out():
    data = apng(2, apng_frame(GREEN), apng_frame(BLUE, left=1), default=RED * 2)
    assert frames(data) == [[GREEN, CLEAR], [GREEN, BLUE]]


def test_durations_are_whole_milliseconds():
    delays = (1, 60), (7, 0), (0, 10), (1, 60_000)
    assert durations(apng(1, *(apng_frame(RED, delay=d) for d in delays))) == [17, 70, None, 1]
    assert durations(apng(1, apng_frame(RED))) == [None]


def test_plain_png_imports_neither_numpy_nor_plugins():
    script = (
        "import sys; from packrat_tasks.sources.decode.images import decode_image, png_raster;"
        "list(decode_image(sys.stdin.buffer.read()));"
        "print([name for name in sys.modules if name == 'numpy' or 'ImagePlugin' in name])"
    )
    data = saved(noise("RGB").quantize(9), "PNG")
    output = subprocess.check_output([sys.executable, "-c", script], input=data)
    assert output.strip() == b"[]"
