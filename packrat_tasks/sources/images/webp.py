"""WebP, still or animated. libwebp composes the frames."""

from collections.abc import Iterator

from PIL import Image

from packrat_tasks.errors import BadArtError
from packrat_tasks.sources.images.checks import check_size, damaged, take
from packrat_tasks.sources.images.exif import orient
from packrat_tasks.sources.images.pixels import TimedImage


def decode(data: bytes) -> Iterator[TimedImage]:
    """Yield each frame, having first checked that the file is as long as it says."""
    try:  # Pillow's plugin is a thin wrapper of this, which adds a size limit below ours
        from PIL._webp import WebPAnimDecoder
    except ImportError:
        raise BadArtError(
            "the installed Pillow was built without WebP", "Install Pillow from PyPI's wheels"
        ) from None

    data = take("WebP", data, 0, 8 + int.from_bytes(data[4:8], "little"))
    if data[12:16] == b"VP8X":  # without this header, the format's own limit is below ours
        check_size(*(1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27)))
    decoder = WebPAnimDecoder(data)
    (width, height), _, _, count, _ = decoder.get_info()
    if not count:
        raise damaged("WebP", "it has no frames")
    check_size(width, height, count)
    exif = decoder.get_chunk("EXIF") or b""
    start = 0
    for _ in range(count):
        pixels, end = decoder.get_next()
        image = orient(Image.frombytes("RGBA", (width, height), pixels), exif)
        yield image, end - start if count > 1 and end > start else None
        start = end
