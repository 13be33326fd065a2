"""Tells pixel art by its few colours, from a sample of the files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import prod

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.names import joined
from packrat_tasks.cli.files import read_start
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.types import type_of

_MOST_COLOURS = 256
_LEAST_USES = 4  # of a colour, on average; a tiny photo has few colours too
_MOST_FILES, _MOST_FRAMES, _MOST_PIXELS = 64, 4, 1 << 22


def is_pixel_art(root: str, art: Sequence[str]) -> bool:
    colours, pixels = set[object](), 0
    for path in art[:: len(art) // _MOST_FILES + 1]:
        for image in _first_frames(joined(root, path)):
            counts = image.getcolors(_MOST_COLOURS)
            colours.update(colour for _, colour in counts or ())
            pixels += prod(image.size)
            if counts is None or len(colours) > _MOST_COLOURS:
                return False
    return 0 < len(colours) * _LEAST_USES <= pixels


def _first_frames(path: str) -> Iterator[Image.Image]:
    with suppress(BadArtError):  # The trial bake reports it.
        data = read_start(path)
        part = type_of(data).decode(data, Selection())[0]
        if prod(part.size) <= _MOST_PIXELS:
            yield from (image for image, _ in islice(part.frames, _MOST_FRAMES))
