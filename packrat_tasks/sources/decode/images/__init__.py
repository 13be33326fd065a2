"""The decoders of flat images, which have frames but no layers. `types.py` has a row for each."""

from collections.abc import Iterator

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.parts import TimedImage
from packrat_tasks.sources.decode.types import type_of


def decode_image(data: bytes) -> Iterator[TimedImage]:
    """The frames of a whole file of any type, such as an atlas page. Raises `BadArtError`."""
    (part,) = type_of(data).decode(data, Selection())
    return part.frames
