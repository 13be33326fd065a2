"""TGA, with colour maps, runs and the extension area."""

from support.image_files import noise, saved, tga

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    for mode in ("L", "LA", "RGB", "RGBA"):
        yield saved(noise(mode), "TGA", rle=mode.endswith("A"))
    yield tga((1, 1), 32, [0, 20, 51, 51], spare_bits=4)
    yield tga((1, 1), 8, [3, 2, 1, 9, 5], kind=1, colour_map=(5, 1, 32))
