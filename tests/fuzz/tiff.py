"""TIFF: pages, planes, deep samples and several codings."""

from support.image_files import noise, saved, tiff

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    for compression in ("raw", "packbits", "tiff_lzw"):
        yield saved(noise(), "TIFF", noise("L"), compression=compression)
    yield saved(noise("CMYK"), "TIFF", big_tiff=True)
    for planar in (False, True):
        yield tiff([(51, 20, 0, 51)] * 2, 8, extra=1, planar=planar, order=">")
        yield tiff([(1, 2, 3)], planar=planar, deflate=True, tags={274: [6]})
    yield tiff([(0,), (0xFFFF,)], photometric=0)
