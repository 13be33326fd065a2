"""Aseprite files to frames that equal Aseprite's own export, and the markup that goes with them.

`parse` turns bytes into a `document`, inflating nothing. `choose` applies the user's selection,
`describe` makes the markup, and `composite` draws frames on demand with `cels` and `blend`.
`parts` joins these stages, and `blanks` judges the parts that came out blank. Importing this
package loads none of them.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Markup, Names, Selection

if TYPE_CHECKING:
    from PIL import Image

    from packrat_tasks.sources.decode.images.checks import SizeCheck

__all__ = ["Part", "is_aseprite", "read_aseprite"]

FILE_MAGIC = b"\xe0\xa5"
FRAME_MAGIC = b"\xfa\xf1"
SWATCH_MAGIC = b"ASEF"


class Part(NamedTuple):
    """A whole file, or a layer or group that is split off from it.

    Each frame is straight RGBA of the whole canvas, with its duration in milliseconds. A frame that
    repeats the one before may be the same object, so copy an image before changing it.
    """

    name: str  # the layer's `group/child` path in NFC, or "" for all that is not split off
    frames: Iterator[tuple["Image.Image", int]]
    markup: Markup
    warnings: tuple[tuple[str, str], ...]  # each a cause and a fix
    size: tuple[int, int]  # of the canvas
    names: Names  # of the whole file


def is_aseprite(data: bytes) -> bool:
    """Whether `read_aseprite` is the one to read `data`, or to say what is wrong with it."""
    if data[4:6] != FILE_MAGIC:
        return data.startswith(SWATCH_MAGIC)
    if int.from_bytes(data[:4], "little") == len(data) and data[132:134] == FRAME_MAGIC:
        return True
    # Either it is damaged, or these two bytes are a length or an offset in another format.
    from packrat_tasks.sources.decode.images.sniff import sniff

    try:
        sniff(data)
    except BadArtError:
        return True
    return False


def read_aseprite(
    data: bytes, selection: Selection, check: "SizeCheck | None" = None
) -> list[Part]:
    """The selected parts of a file, bottom to top. There is at least one.

    The result depends on the arguments alone, so any thread may call this. Bad input raises only
    `BadArtError`, also from the frame iterators: damaged pixels are found on reaching them.
    `check` is a further limit on the canvas and the frames of all parts.
    """
    from packrat_tasks.sources.decode.aseprite.parts import read_parts

    return read_parts(data, selection, check)
