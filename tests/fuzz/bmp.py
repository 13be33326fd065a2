"""BMP: plain, masked and run-length coded."""

import struct

from support.image_files import bmp, noise, saved

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    for mode in ("1", "RGB", "RGBA"):
        yield saved(noise(mode), "BMP")
    yield bmp((1, -1), 16, bytes(4), 3, struct.pack("<4I", 0xF00, 0xF0, 0xF, 0xF000), header=108)
    yield bmp((3, 2), 8, b"\0\3\1\2\1\0\0\0\0\2\1\0\1\2\0\1", 1, bytes(range(12)))
    yield bmp((3, 1), 4, b"\3\x12\0\1", 2, bytes(range(12)))
