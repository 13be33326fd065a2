"""Pages in a form that browsers show. They cannot show those for the GPU, so these are decoded.

That is done only when a page is asked for, and never as part of a bake.
"""

import io

from packrat_tasks.base.errors import BadArtError

_SHOWN_AS_THEY_ARE = (".png", ".webp", ".avif", ".jpg")


def picture_of(path: str, data: bytes, *, compress: bool) -> bytes:
    """The page itself, or a PNG of what the GPU draws from it: upright, with alpha as stored."""
    if path.endswith(_SHOWN_AS_THEY_ARE):
        return data
    from packrat_tasks.pages.decode import decode_page

    try:
        pixels = decode_page(data)
    except BadArtError:
        return data  # It is a plugin's type, which the browser may know.
    file = io.BytesIO()
    pixels.save(file, "png", compress_level=6 if compress else 0)
    return file.getvalue()
