"""Image files to frames of 8-bit straight RGBA.

Each format has a module with a `decode` function, imported when first needed. These read the
containers themselves and hand only the pixel data to Pillow's codecs. `Image.open` would be slower,
gets some modes and all partial blending wrong, and obeys process-wide switches that the user's
`dodo.py` may have set.
"""

import io
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

import PIL.Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode.images.checks import SizeCheck, check_size, damaged, out_of_memory
from packrat_tasks.sources.decode.images.pixels import TimedImage
from packrat_tasks.sources.decode.images.sniff import sniff

__all__ = ["check_size", "decode_image", "plays"]

Decoder = Callable[[bytes, SizeCheck], Iterator[TimedImage]]

_ENDLESS = 0xFFFF  # plays or more: the most that GIF and WebP can count


def decode_image(data: bytes, check: SizeCheck = check_size) -> Iterator[TimedImage]:
    """Yield each frame as an RGBA image of the whole canvas, with its duration in milliseconds.

    The duration is None for a still, and where the file gives none or zero. Frames share no memory
    and the result depends on the bytes alone, so any thread may call this.

    Raises only `BadArtError`. `check` is called before any pixel is decoded. Damage inside a later
    frame is found on reaching it, so the frames count only once the iterator is exhausted.
    """
    kind = sniff(data)
    try:
        yield from _decoder(kind)(data, check)
    except BadArtError:
        raise
    except MemoryError:
        raise out_of_memory() from None
    except Exception as error:  # the codecs have no one type for bad input
        _check_pillow(kind)
        raise damaged(kind) from error


def plays(data: bytes) -> int:
    """How often a browser plays a file that decodes to several frames; 0 is for ever."""
    module = import_module(f"{__name__}.{sniff(data).lower()}")
    count: int = module.plays(data) if hasattr(module, "plays") else 0
    return count if count < _ENDLESS else 0


@cache
def _decoder(kind: str) -> Decoder:
    decode: Decoder = import_module(f"{__name__}.{kind.lower()}").decode
    return decode


def _check_pillow(kind: str) -> None:
    """Blame Pillow, not the art, if a sound file fails too.

    It may be built without a codec, and the arguments of its codecs are no part of its API.
    """
    try:
        PIL.Image.new("RGB", (1, 1)).save(sample := io.BytesIO(), kind)
        next(_decoder(kind)(sample.getvalue(), check_size))
    except Exception as error:
        cause = f"Packrat cannot read {kind} with Pillow {PIL.__version__} as it is installed"
        raise BadArtError(cause, "Upgrade Packrat, or install Pillow from PyPI's wheels") from error
