"""Reading a page back, whatever its image type."""

import io

from PIL import Image

from packrat_tasks.base.errors import BadArtError


def decode_page(data: bytes) -> Image.Image:
    """The upright RGBA pixels, premultiplied if the page is. Raises BadArtError."""
    try:
        with Image.open(io.BytesIO(data)) as image:
            return image.convert("RGBA")
    except Exception as error:  # The codecs raise many types of error for bad input.
        raise BadArtError("is not an image that Packrat can read", "Bake it again") from error
