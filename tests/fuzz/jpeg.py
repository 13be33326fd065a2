"""JPEG: grey, colour and inks, in one scan or several."""

from support.image_files import noise, saved

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    for mode in ("L", "RGB", "CMYK"):
        yield saved(noise(mode, (17, 9)), "JPEG", optimize=True, restart_marker_blocks=1)
        yield saved(noise(mode), "JPEG", progressive=True, exif=b"Exif\0\0II*\0")
