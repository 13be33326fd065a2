"""What the import must know of a sprite's file. If it is unreadable, the trial bake says why."""

from contextlib import suppress

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.parts import Part
from packrat_tasks.sources.decode.types import type_of
from packrat_tasks.sources.find.files import read_source

_MAY_BE_ANIMATED = (".gif", ".webp", ".tif", ".tiff")
_BLACK = (0, 0, 0, 255)


def size_of(full_path: str) -> tuple[int, int] | None:
    return part.size if (part := _part(full_path)) else None


def is_animated(full_path: str) -> bool:
    with suppress(OSError):
        if full_path.lower().endswith(_MAY_BE_ANIMATED) or b"acTL" in read_source(full_path):
            return bool((part := _part(full_path)) and part.frame_count > 1)
    return False


def has_transparency(full_path: str) -> bool:
    image = _first_frame(full_path)
    return bool(image and any(image.getchannel("A").histogram()[:255]))


def has_nine_patch_marks(full_path: str) -> bool:
    """Whether its corners are empty, and its top or left edge has black marks and little else."""
    if not (image := _first_frame(full_path)) or min(image.size) < 3:
        return False
    width, height = image.size
    edges = [image.getpixel((x, 0)) for x in range(width)]
    edges += [image.getpixel((0, y)) for y in range(height)]
    shown = {pixel for pixel in edges if isinstance(pixel, tuple) and pixel[3]} - {(255,) * 4}
    return shown == {_BLACK} and edges[0] != _BLACK


def _part(full_path: str) -> Part | None:
    with suppress(OSError, BadArtError):
        data = read_source(full_path)
        return type_of(data).decode(data, Selection())[0]
    return None


def _first_frame(full_path: str) -> Image.Image | None:
    with suppress(BadArtError):
        if (part := _part(full_path)) and part.size[0] * part.size[1] <= limits.MAX_FRAME_PIXELS:
            return next(iter(part.frames))[0].convert("RGBA")
    return None
