"""WebP, still or animated. libwebp composes the frames.

Pillow has no public way to this decoder that ignores `Image.MAX_IMAGE_PIXELS`, which is below our
limit and which `dodo.py` may have changed. `Image.frombytes` has no WebP codec, and since Pillow 13
even `WebPImageFile` checks that switch. Lifting it for a moment would do so for every thread.
"""

from collections.abc import Iterator

from PIL import Image
from PIL._webp import WebPAnimDecoder

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images.animation import repeat_count
from packrat_tasks.sources.decode.images.checks import check_size, damaged, take
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.images.pixels import TimedImage
from packrat_tasks.sources.decode.parts import Part


def decode(data: bytes, selection: Selection) -> list[Part]:
    """Yield each frame, having first checked that the file is as long as it says."""
    data = _as_long_as_it_says(data)
    if data[12:16] == b"VP8X":  # without this header, the format's own limit is below ours
        check_size(*(1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27)))
    decoder = WebPAnimDecoder(data)
    (width, height), plays, _, count, mode = decoder.get_info()
    if not count:
        raise damaged("WebP", "it has no frames")
    orientation = orientation_of(decoder.get_chunk("EXIF") or b"")
    # The frames of an animation need not cover its canvas, which is clear.
    is_animation = data[12:16] == b"VP8X" and data[20] & 2
    opaque = mode != "RGBA" and not is_animation

    def frames() -> Iterator[TimedImage]:
        start = 0
        for _ in range(count):
            pixels, end = decoder.get_next()
            image = turn(Image.frombytes("RGBA", (width, height), pixels), orientation)
            yield image, end - start if count > 1 and end > start else None
            start = end

    size = turned_size(width, height, orientation)
    return [Part(size, count, frames(), opaque, repeat_count(plays))]


def _as_long_as_it_says(data: bytes) -> bytes:
    return take("WebP", data, 0, 8 + int.from_bytes(data[4:8], "little"))
