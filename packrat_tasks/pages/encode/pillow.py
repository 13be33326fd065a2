"""Saving a page through one of Pillow's codecs."""

import io
from typing import Any

from PIL import Image, features

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.atlas import PREMULTIPLIED_MARK, XMP_MARK
from packrat_tasks.model.settings import Alpha
from packrat_tasks.pages.encode.fill_transparent import fill_transparent


def for_lossy_codec(pixels: Image.Image, alpha: Alpha) -> Image.Image:
    """Colour under alpha 0 would glow on a premultiplied page, so none is put there."""
    return pixels if alpha == "premultiply" else fill_transparent(pixels)


def save(pixels: Image.Image, codec: str, alpha: Alpha, /, **options: Any) -> bytes:
    """The file, with the mark that shows it to be Packrat's."""
    if not features.check({"jpeg": "jpg"}.get(codec, codec)):
        fix = "Install Pillow from its official wheel, or choose another `image`"
        raise BadArtError(f"this build of Pillow cannot write {codec}", fix)
    file, mark = io.BytesIO(), XMP_MARK + PREMULTIPLIED_MARK * (alpha == "premultiply") + b'"/>'
    try:
        pixels.save(file, codec, xmp=mark, **options)
    except (OSError, RuntimeError, ValueError) as error:  # Each codec raises another.
        size = f"{pixels.width}x{pixels.height}"
        raise BadArtError(
            f"the {codec.upper()} encoder failed on a page of {size} ({error})",
            "Lower `max_size` or PACKRAT_JOBS, or choose another `image`",
        ) from error
    return file.getvalue()
