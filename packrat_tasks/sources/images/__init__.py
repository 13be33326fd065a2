"""Image files to frames of 8-bit straight RGBA.

Each format has a module with a `decode` function, imported when first needed. These read the
containers themselves and hand only the pixel data to Pillow's codecs. `Image.open` would be slower,
gets some modes and all partial blending wrong, and obeys process-wide switches that the user's
`dodo.py` may have set.
"""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

from packrat_tasks.errors import BadArtError
from packrat_tasks.sources.images.checks import check_size, damaged
from packrat_tasks.sources.images.pixels import TimedImage
from packrat_tasks.sources.images.sniff import sniff

__all__ = ["check_size", "decode_image"]

Decoder = Callable[[bytes], Iterator[TimedImage]]


def decode_image(data: bytes) -> Iterator[TimedImage]:
    """Yield each frame as an RGBA image of the whole canvas, with its duration in milliseconds.

    The duration is None for a still, and where the file gives none or zero. Frames share no memory
    and the result depends on the bytes alone, so any thread may call this.

    Raises only `BadArtError`. Damage inside a later frame is found on reaching it, so the frames
    count only once the iterator is exhausted.
    """
    kind = sniff(data)
    decode = _decoder(kind)
    try:
        yield from decode(data)
    except BadArtError:
        raise
    except MemoryError:
        raise BadArtError(
            f"there is not enough memory to decode the {kind} data",
            "Make the image smaller, or lower PACKRAT_JOBS",
        ) from None
    except Exception as error:  # the codecs have no one type for bad input
        raise damaged(kind) from error


@cache
def _decoder(kind: str) -> Decoder:
    decode: Decoder = import_module(f"{__name__}.{kind.lower()}").decode
    return decode
