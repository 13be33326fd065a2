"""Reading a page back, whatever its image type."""

import io
import re
import struct
from collections.abc import Callable

from PIL import AvifImagePlugin, Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.limits import MAX_PAGE_SIDE
from packrat_tasks.pages.encode.gpu import blocks, containers
from packrat_tasks.pages.encode.gpu.mark import is_for_gpu

# `Image.open` would refuse the largest pages.
_READERS: dict[bytes, Callable[[io.BytesIO], Image.Image]] = {
    rb"\x89PNG": PngImagePlugin.PngImageFile,
    rb"RIFF....WEBP": WebPImagePlugin.WebPImageFile,
    rb"....ftypavi": AvifImagePlugin.AvifImageFile,
    rb"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
}
_RESTORE = "Bake it again, or restore it from version control"


def decode_page(data: bytes) -> Image.Image:
    """The upright RGBA pixels, premultiplied if the page is. Raises BadArtError."""
    try:
        return _for_gpu(data) if is_for_gpu(data) else _by_pillow(data)
    except BadArtError:
        from packrat_tasks.pages.encode import plugins

        if image := plugins.decode(data):
            return image
        raise


def _by_pillow(data: bytes) -> Image.Image:
    known = (reader for start, reader in _READERS.items() if re.match(start, data, re.DOTALL))
    try:
        with next(known, Image.open)(io.BytesIO(data)) as image:
            _check_size(*image.size)
            return image.convert("RGBA")
    except BadArtError:
        raise
    except Exception as error:  # The codecs raise many types of error for bad input.
        raise BadArtError("it is not an image that Packrat can read", _RESTORE) from error


def _for_gpu(data: bytes) -> Image.Image:
    try:
        encoding, size, start, bottom_up = containers.read_header(data)
    except struct.error:
        raise BadArtError("the texture's header is cut off", _RESTORE) from None
    _check_size(*size)
    if (end := start + blocks.byte_count(*size)) > len(data):
        raise BadArtError("the texture is cut off", _RESTORE)
    image = blocks.decompress(data[start:end], encoding, size)
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if bottom_up else image


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_PAGE_SIDE and 0 < height <= MAX_PAGE_SIDE):
        raise BadArtError(f"the page claims a size of {width}x{height} pixels", _RESTORE)
