"""The right pixels from each format other than PNG."""

import io
import struct

import pytest
from PIL import Image
from support.image_files import (
    BLUE,
    CLEAR,
    GREEN,
    RED,
    bmp,
    durations,
    frames,
    gif,
    gif_frame,
    noise,
    pixels,
    refusal,
    saved,
    still,
    tga,
    tiff,
)

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)


@pytest.mark.parametrize(
    ("kind", "modes", "options"),
    [
        ("GIF", "L P", {"interlace": True}),
        ("WEBP", "RGB RGBA", {"lossless": True, "exact": True}),
        ("BMP", "1 L P RGB RGBA", {}),
        ("TGA", "L LA P RGB RGBA", {}),
        ("TGA", "L LA P RGB RGBA", {"rle": True, "orientation": 1}),
        ("TIFF", "1 L LA P RGB RGBA CMYK", {}),
        ("TIFF", "1 L LA P RGB RGBA CMYK", {"compression": "tiff_lzw"}),
        ("TIFF", "RGBA", {"big_tiff": True}),
    ],
)
def test_lossless_round_trip(kind, modes, options):
    for mode in modes.split():
        image = noise("RGB", (21, 19)).quantize() if mode == "P" else noise(mode, (21, 19))
        assert still(saved(image, kind, **options)) == pixels(image.convert("RGBA")), mode


@pytest.mark.parametrize(
    ("disposal", "left_behind"), [(0, GREEN), (1, GREEN), (2, CLEAR), (3, RED), (4, RED)]
)
def test_gif_disposal_never_paints_the_background(disposal, left_behind):
    data = gif(2, gif_frame([0, 0]), gif_frame([1], left=1, disposal=disposal), gif_frame([2]))
    assert frames(data) == [[RED, RED], [RED, GREEN], [BLUE, left_behind]]


def test_gif_palette_and_transparency_last_for_one_frame():
    local = gif_frame([0, 1], clear=0, palette=bytes(range(12)))
    data = gif(2, gif_frame([0, 1], clear=1), local, gif_frame([1, 0]))
    assert frames(data) == [[RED, (0, 255, 0, 0)], [RED, (3, 4, 5, 255)], [GREEN, RED]]


def test_gif_canvas_grows_for_the_first_frame_only():
    data = gif(1, gif_frame([0], left=1), gif_frame([1, 2, 3]))
    assert frames(data) == [[CLEAR, RED], [GREEN, BLUE]]


def test_gif_durations_are_as_stored():
    assert durations(gif(1, *(gif_frame([0], delay=n) for n in (1, 0, 25)))) == [10, None, 250]
    assert durations(gif(1, gif_frame([0], delay=5))) == [None]


def test_gif_with_too_few_pixels_is_refused():
    assert "damaged" in refusal(gif(3, gif_frame([0, 1], width=3))).cause


def test_animated_webp():
    colours = RED, (0, 0, 255, 128), GREEN
    first, *more = (Image.new("RGBA", (1, 1), colour) for colour in colours)
    data = saved(first, "WEBP", *more, lossless=True, duration=[30, 0, 1234])
    assert frames(data) == [[colour] for colour in colours]
    assert durations(data) == [30, None, 1234]


def test_the_canvas_around_opaque_webp_frames_is_clear():
    red, green = (Image.new("RGB", (1, 1), colour[:3]) for colour in (RED, GREEN))
    data = bytearray(saved(red, "WEBP", green, lossless=True))
    data[20], data[24] = 2, 1  # the canvas has no alpha, and is 2 pixels wide
    assert frames(bytes(data)) == [[RED, CLEAR], [GREEN, CLEAR]]


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}, {"subsampling": 0}]
)
def test_jpeg_agrees_with_pillow(mode, options):
    data = saved(noise(mode, (35, 21)), "JPEG", **options)
    assert still(data + b"trailing") == pixels(Image.open(io.BytesIO(data)).convert("RGBA"))


def test_cmyk_jpeg_is_not_inverted():
    assert still(saved(Image.new("CMYK", (1, 1), (0, 255, 255, 0)), "JPEG", quality=100)) == [RED]


def test_mpo_gives_its_first_picture():
    white, black = Image.new("RGB", (1, 1), "white"), Image.new("RGB", (1, 1))
    assert still(saved(white, "MPO", black)) == [WHITE]


PALETTE = bytes([0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 0])  # red, green, blue
ARGB_4444 = struct.pack("<4I", 0xF00, 0xF0, 0xF, 0xF000)
ARGB_1555 = struct.pack("<4I", 0x7C00, 0x3E0, 0x1F, 0x8000)
RGB_565 = struct.pack("<3I", 0xF800, 0x7E0, 0x1F)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (bmp((2, 1), 32, bytes([3, 2, 1, 0, 6, 5, 4, 9])), [(1, 2, 3, 0), (4, 5, 6, 9)]),
        (bmp((1, 1), 32, bytes([3, 2, 1, 0])), [(1, 2, 3, 255)]),
        (bmp((1, 1), 16, b"\x23\x81\0\0", 3, ARGB_4444, header=108), [(17, 34, 51, 136)]),
        (bmp((2, 1), 16, b"\0\xfc\x1f\0", 3, ARGB_1555, header=124), [RED, (0, 0, 255, 0)]),
        (bmp((1, 1), 16, b"\xe0\x07\0\0", 3, RGB_565), [GREEN]),
        (bmp((1, -2), 8, b"\0...\1...", table=PALETTE), [RED, GREEN]),
        (bmp((2, 1), 8, b"\0\1..", table=b"\0\0\0\0\xff\xff\xff\0"), [BLACK, WHITE]),
        (
            bmp((3, 2), 8, b"\0\3\1\2\1\0\0\0\0\2\1\0\1\2\0\1", 1, PALETTE),
            [RED, BLUE, RED, GREEN, BLUE, GREEN],
        ),
        (bmp((3, 1), 4, b"\3\x12\0\1", 2, PALETTE), [GREEN, BLUE, GREEN]),
    ],
    ids=["alpha", "padding", "4444", "1555", "565", "top-down", "two greys", "rle8", "rle4"],
)
def test_bmp(data, expected):
    assert still(data) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (tga((1, 1), 32, [3, 2, 1, 0], flags=8), [(1, 2, 3, 0)]),
        (tga((1, 1), 32, [3, 2, 1, 0]), [(1, 2, 3, 255)]),
        (tga((1, 1), 32, [3, 2, 1, 9]), [(1, 2, 3, 9)]),
        (tga((1, 1), 32, [3, 2, 1, 9], spare_bits=0), [(1, 2, 3, 255)]),
        (tga((1, 1), 32, [0, 20, 51, 51], spare_bits=4), [(255, 100, 0, 51)]),
        (tga((1, 1), 8, [3, 2, 1, 9, 5], kind=1, colour_map=(5, 1, 32)), [(1, 2, 3, 9)]),
        (tga((2, 2), 8, [0x81, 0, 1, 0, 255], kind=11, flags=0x10), [WHITE, BLACK, BLACK, BLACK]),
    ],
    ids=["blank", "padding", "uncounted", "no alpha", "premultiplied", "map", "runs"],
)
def test_tga(data, expected):
    assert still(data) == expected


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("deflate", [False, True])
class TestTiffSamples:
    def test_sixteen_bit_grey_is_rounded(self, order, deflate):
        data = tiff([(0x8000,), (129,)], photometric=1, order=order, deflate=deflate)
        assert still(data) == [(128, 128, 128, 255), (1, 1, 1, 255)]

    def test_sixteen_bit_colour_keeps_its_high_bytes(self, order, deflate):
        style = {"order": order, "deflate": deflate}
        assert still(tiff([(0x0102, 0x8000, 0xFFFE)], **style)) == [(1, 128, 255, 255)]
        assert still(tiff([(0x0102, 0x8000, 0xFFFE, 0)], extra=2, **style)) == [(1, 128, 255, 0)]

    def test_associated_alpha_is_divided_out(self, order, deflate):
        data = tiff([(51, 20, 0, 51)], 8, extra=1, order=order, deflate=deflate)
        assert still(data) == [(255, 100, 0, 51)]

    def test_separate_planes(self, order, deflate):
        data = tiff([(16, 32, 48), GREEN[:3]], 8, planar=True, order=order, deflate=deflate)
        assert still(data) == [(16, 32, 48, 255), GREEN]


def test_tiff_where_zero_is_white():
    assert still(tiff([(0,), (0xFFFF,)], photometric=0)) == [WHITE, BLACK]


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_tiff_pages_are_frames(compression):
    pages = noise("RGB").quantize(), noise("RGBA"), noise("L"), noise("RGB", seed=1).quantize()
    data = saved(pages[0], "TIFF", *pages[1:], compression=compression)
    assert frames(data) == [pixels(page.convert("RGBA")) for page in pages]
    assert durations(data) == [None] * 4


def test_tiff_pages_may_differ_in_size_only_if_thumbnails():
    page, small = noise(), noise(size=(2, 2))
    assert refusal(saved(page, "TIFF", small)).cause == "the TIFF pages differ in size"
    small.encoderinfo = {"tiffinfo": {254: 1}}
    assert still(saved(page, "TIFF", small)) == pixels(page)


def test_tiff_with_too_few_strips_is_refused():
    assert "end early" in refusal(tiff([(1, 2, 3)], 8, tags={257: [2], 278: [1]})).cause


def test_tiff_without_a_range_to_scale_from_is_refused():
    assert "floating-point" in refusal(saved(Image.new("F", (1, 1)), "TIFF")).cause
