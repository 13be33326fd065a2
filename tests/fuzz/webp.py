"""WebP, still and animated."""

from support.image_files import noise, saved

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    for lossless in (False, True):
        yield saved(noise("RGB"), "WEBP", lossless=lossless)
        yield saved(noise(), "WEBP", noise(seed=1), lossless=lossless, exif=b"II*\0")
