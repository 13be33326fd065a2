"""PNG and APNG. Checksums are put right, or hardly a mutation would get past them."""

from support.image_files import RED, apng, apng_frame, chunk, noise, png, raster, saved

from fuzz import _images

LIMITS = _images.LIMITS


def seeds():
    for mode in ("1", "L", "LA", "RGB", "RGBA", "I;16"):
        yield saved(
            noise(mode), "PNG", exif=b"MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6" + bytes(6)
        )
    yield saved(noise("RGB").quantize(4), "PNG", transparency=1)
    for colour_type in (0, 2, 4, 6):
        pixels = chunk(b"IDAT", raster(bytes(8), bytes(8)))
        yield png((1, 1), 16, colour_type, chunk(b"tRNS", bytes(6)), pixels, interlace=1)
    for dispose in range(3):
        over = apng_frame((1, 2, 3, 4), left=1, dispose=dispose, blend=1)
        yield apng(2, apng_frame(RED * 2, width=2), over, over, default=dispose and RED * 2)


def check(data):
    mended, at = data[:8], 8
    while (end := at + 12 + int.from_bytes(data[at : at + 4])) <= len(data):
        mended += chunk(data[at + 4 : at + 8], data[at + 8 : end - 4])
        at = end
    _images.check(mended + data[at:])
