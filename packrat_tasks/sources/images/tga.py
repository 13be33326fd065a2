"""Decoded with Pillow's plugin."""

import io
from collections.abc import Iterator

from PIL import Image, ImageSequence

from packrat_tasks.sources.images.pixels import TimedImage


def decode(data: bytes) -> Iterator[TimedImage]:
    """Yield each frame."""
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data))):
        yield frame.convert("RGBA"), int(frame.info.get("duration", 0)) or None
