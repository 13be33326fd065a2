"""What `decode_image` promises for every format: orientation, limits, refusals and silence."""

import contextlib
import io
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFile, ImageOps
from support.image_files import (
    RED,
    apng,
    apng_frame,
    bmp,
    frames,
    gif,
    gif_frame,
    noise,
    pixels,
    png,
    refusal,
    saved,
    still,
    tga,
    tiff,
)

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode.checks import check_size
from packrat_tasks.sources.decode.images import decode_image

pytestmark = pytest.mark.filterwarnings("error")

FIRST, SECOND = noise("RGB"), noise("RGB", seed=1)
FILES = {
    "png": saved(FIRST, "PNG"),
    "apng": saved(FIRST, "PNG", SECOND),
    "gif": saved(FIRST, "GIF", SECOND),
    "webp": saved(FIRST, "WEBP"),
    "animated webp": saved(FIRST, "WEBP", SECOND, lossless=True),
    "jpeg": saved(FIRST, "JPEG"),
    "progressive jpeg": saved(FIRST, "JPEG", progressive=True),
    "bmp": saved(FIRST, "BMP"),
    "rle bmp": bmp((3, 1), 4, b"\3\x10\0\1", 2, bytes(8)),
    "tga": saved(FIRST, "TGA")[:-26],  # the footer is optional
    "rle tga": saved(FIRST, "TGA", rle=True)[:-26],
    "tiff": saved(FIRST, "TIFF"),
    "deflated tiff": tiff([(1, 2, 3)], deflate=True),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_is_refused_before_its_first_frame(name, monkeypatch, capfd):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    data = FILES[name]
    for length in range(18, len(data)):
        with pytest.raises(BadArtError, match="data is cut off"):
            next(decode_image(data[:length]))
    assert capfd.readouterr() == ("", "")


def test_damage_is_refused_even_if_pillow_is_told_to_allow_it(monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    run_across_rows = tga((2, 2), 8, [0x82, 0, 0, 255], kind=11)
    assert "a kind that Pillow cannot read" in refusal(run_across_rows).cause
    assert ImageFile.LOAD_TRUNCATED_IMAGES


def test_a_tiff_cut_in_a_later_page_is_refused():
    data = saved(FIRST, "TIFF", SECOND, compression="tiff_lzw").rstrip(b"\0")
    for length in range(len(data) // 2, len(data)):
        assert "cut off" in refusal(data[:length]).cause


def test_a_tiff_over_pillows_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1)
    assert "more pixels than Pillow's `MAX_IMAGE_PIXELS`" in refusal(FILES["tiff"]).cause


@pytest.mark.parametrize("name", [n for n in FILES if not n.endswith(("webp", "tiff"))])
def test_pillows_size_limit_does_not_apply(name, monkeypatch):
    expected = frames(FILES[name])
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1)
    assert frames(FILES[name]) == expected


@pytest.mark.parametrize("name", ["apng", "gif", "animated webp"])
def test_drawing_on_a_frame_does_not_reach_the_next(name):
    seen = []
    for image, _ in decode_image(FILES[name]):
        seen.append(pixels(image))
        image.paste(RED, (0, 0, *image.size))
    assert seen == frames(FILES[name])


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(sorted(FILES)), st.integers(0, 1000), st.integers(0, 7))
def test_damage_raises_nothing_but_bad_art(name, at, bit):
    data = bytearray(FILES[name])
    data[at % len(data)] ^= 1 << bit
    with contextlib.suppress(BadArtError):
        assert {image.mode for image, _ in decode_image(bytes(data))} == {"RGBA"}


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("kind", "options"),
    [("PNG", {}), ("JPEG", {}), ("WEBP", {}), ("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"})],
)
def test_orientation_applies_once(kind, options, orientation):
    ((upright, _),) = decode_image(saved(FIRST, kind, **options))
    exif = upright.getexif()
    exif[274] = orientation
    expected = ImageOps.exif_transpose(upright)
    ((image, _),) = decode_image(saved(FIRST, kind, exif=exif, **options))
    assert (image.size, pixels(image), image.info) == (expected.size, pixels(expected), {})


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "TIFF"])
def test_orientation_in_xmp_is_ignored(kind):
    xmp = b'<rdf:Description tiff:Orientation="3"/>'
    options = {"tiffinfo": {700: xmp}} if kind == "TIFF" else {"xmp": xmp}
    data = saved(FIRST, kind, **options)
    assert xmp in data
    assert still(data) == still(saved(FIRST, kind))


def test_unreadable_exif_is_ignored():
    assert still(saved(FIRST, "JPEG", exif=b"Exif\0\0MM\0*\0\0\1\0")) == still(FILES["jpeg"])


@pytest.mark.parametrize(
    ("data", "cause", "fix"),
    [
        (b"", "the file is empty", "Save it again"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer", "git lfs pull"),
        (b"ASEF\0\1\0\0", "Adobe colour swatch", "Exclude it"),
        (b"gimp xcf v011", "GIMP", "Export it as PNG"),
        (saved(FIRST, "PPM"), "Netpbm", "Export it as PNG"),
        (saved(noise(size=(16, 16)), "ICO"), "Windows icon", "Export it as PNG"),
        (b"\xff\xd8\xff\xc1\0\x08\x0c\0\1\0\1\1", "12-bit", "as PNG"),
        (tga((1, 1), 16, b"\0\xfc"), "16-bit colours", "Export it as PNG"),
        (saved(noise("LAB"), "TIFF"), "Lab colour", "Export it as PNG"),
        (tiff([(510, 200, 2, 510)], extra=1), "16-bit premultiplied", "Export it as PNG"),
        (tiff([(1, 2, 3)], planar=True), "separate planes", "Export it as PNG"),
        (b"MM\0+\0\x08\0\0", "big-endian BigTIFF", "Export it as PNG"),
        (saved(noise("YCbCr"), "TIFF"), "uncompressed YCbCr", "Export it as PNG"),
        (b"<!DOCTYPE html><svg/>", "web page", "Download"),
        (FILES["png"].replace(b"\r\n", b"\n"), "as if it were text", ".gitattributes"),
        (b"hello", "starts with 68 65 6c 6c 6f", "exclude it"),
    ],
)
def test_other_files_are_named_for_what_they_are(data, cause, fix):
    error = refusal(data)
    assert cause in error.cause
    assert fix in error.fix


@pytest.mark.parametrize(
    "data",
    [
        png((40_000, 1), 8, 6),
        gif(40_000, gif_frame([0])),
        b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\x3f\x9c\0\0\0\0",
        b"\xff\xd8\xff\xc0\0\x08" + struct.pack(">BHHB", 8, 1, 40_000, 3) + b"\xff\xda\0\2",
        bmp((40_000, 1), 24, b""),
        tga((40_000, 1), 24, b""),
        tiff([(1, 2, 3)], tags={256: [40_000]}),
    ],
    ids=["png", "gif", "webp", "jpeg", "bmp", "tga", "tiff"],
)
def test_size_is_refused_from_the_header(data):
    assert refusal(data).cause == "the image is 40000x1 pixels, over the limit of 32,768 a side"


def test_frame_count_is_refused_before_decoding():
    assert "10,001 frames" in refusal(apng(1, apng_frame(RED), count=10_001)).cause
    assert "10,001 frames" in refusal(gif(1, *[gif_frame([0])] * 10_001)).cause


@pytest.mark.parametrize(
    ("allowed", "refused"),
    [
        ((1, 1), (0, 1)),
        ((1, 32_768), (1, 32_769)),
        ((16_384, 16_384), (16_384, 16_385)),
        ((1, 1, 10_000), (1, 1, 10_001)),
        ((1000, 1000, 2000), (1000, 1000, 2001)),
    ],
)
def test_limits_are_inclusive(allowed, refused):
    check_size(*allowed)
    with pytest.raises(BadArtError):
        check_size(*refused)


@pytest.mark.parametrize(
    "entries",
    [
        [(271, 2, 99, 9999), (274, 3, 1, 6)],
        [(274, 3, 1, 6), (282, 2, 1, 0), (296, 3, 1, 2)],
        [(274, 1, 1, 6)],
    ],
    ids=["a pointer past the end", "a resolution that is text", "an orientation of one byte"],
)
def test_a_jpeg_is_turned_whatever_else_its_exif_holds(entries):
    table = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    block = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + table + bytes(4)
    file = io.BytesIO()
    Image.new("RGB", (3, 2)).save(file, "JPEG", exif=block)
    assert next(decode_image(file.getvalue()))[0].size == (2, 3)


def test_pillow_does_not_warn_of_a_large_tiff(monkeypatch, recwarn):
    file = io.BytesIO()
    Image.new("RGB", (3, 2)).save(file, "TIFF", compression="tiff_lzw")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5)
    assert next(decode_image(file.getvalue()))[0].size == (3, 2)
    assert not recwarn.list
