"""A nine-patch's border is refused, or gives a centre within its picture.

The input is a width, and then a byte for the colour of each pixel.
"""

from PIL import Image
from support.image_files import CLEAR, RED

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.geometry import Rect, union
from packrat_tasks.sources.decode.nine_patch import without_markers

COLOURS = [CLEAR, (0, 0, 0, 255), (255,) * 4, RED, (9, 9, 9, 0), (0, 0, 0, 128)]


def seeds():
    yield bytes([2, 0, 1, 0, 1, 3, 0, 0, 3, 0])
    yield bytes([4, 0, 2, 1, 1, 0, *[1, 5, 5, 5, 3] * 3, 0, 1, 1, 4, 0])


def check(data):
    width = 1 + sum(data[:1]) % 16
    size = width, max(1, len(data[1:]) // width)
    pixels = bytes(level for n in data[1:] + bytes(width) for level in COLOURS[n % len(COLOURS)])
    try:
        (picture, _), patch = without_markers([(Image.frombytes("RGBA", size, pixels), None)])
    except BadArtError:
        return
    whole = Rect(0, 0, size[0] - 2, size[1] - 2)
    assert picture.size == whole[2:]
    for margins, length in zip(patch.content, picture.size, strict=True):
        assert not margins or (min(margins) >= 0 and sum(margins) < length)
    centre = patch.centre(*picture.size) or whole
    assert min(centre.width, centre.height) > 0
    assert union([whole, centre]) == whole
