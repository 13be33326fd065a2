"""What every decoder returns, and the checks that apply to all of them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.geometry import Size
from packrat_tasks.model.tags import Markup, Names, Selection
from packrat_tasks.sources.decode.checks import check_size, damaged, out_of_memory

TimedImage = tuple[Image.Image, int | None]  # an RGBA frame, and any duration in milliseconds


class Part(NamedTuple):
    """A whole file, or a layer or group that is split off from it.

    All but `frames` comes from the file's headers. Pixels are decoded only as `frames` is iterated,
    so a part that is too large is refused before it takes any memory. Damage inside a frame is
    found on reaching it.

    A frame is the whole canvas as 8-bit RGBA with straight alpha. One that repeats the frame before
    may be the same object, so copy an image before changing it.
    """

    size: Size  # of the canvas, after any EXIF rotation
    frame_count: int
    frames: Iterator[TimedImage]
    opaque: bool = False  # True if the headers rule out transparency in the first frame
    repeat: int = 0  # how often an animation plays; 0 is for ever
    name: str = ""  # the layer's `group/child` path in NFC, or "" for all that is not split off
    markup: Markup | None = None
    names: Names | None = None  # of all the layers and tags in the file
    warnings: tuple[tuple[str, str], ...] = ()  # each a cause and a fix
    draw: Callable[[Size], Image.Image] | None = None  # draws vector art to fill any size


Decoder = Callable[[bytes, Selection], list[Part]]


def run_decoder(type_name: str, decode: Decoder, data: bytes, selection: Selection) -> list[Part]:
    """Run a decoder, hold its parts to the size limits, and turn its failures into messages."""
    try:
        parts = decode(data, selection)
    except Exception as error:
        _raise_bad_art(type_name, error)
    for part in parts:
        check_size(*part.size, part.frame_count)
    return [part._replace(frames=_frames(type_name, part)) for part in parts]


def _frames(type_name: str, part: Part) -> Iterator[TimedImage]:
    try:
        yield from part.frames
    except Exception as error:
        _raise_bad_art(type_name, error)


def _raise_bad_art(type_name: str, error: Exception) -> NoReturn:
    """Codecs have no one exception for bad input, so any unexpected one counts as damage."""
    if isinstance(error, BadArtError):
        raise error
    raise (out_of_memory() if isinstance(error, MemoryError) else damaged(type_name)) from error
