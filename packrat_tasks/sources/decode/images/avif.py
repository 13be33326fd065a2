"""AVIF, still or animated."""

import io
from collections.abc import Iterator

from PIL import AvifImagePlugin

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import EXPORT
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.parts import Part, TimedImage


def decode(data: bytes, selection: Selection) -> list[Part]:
    if not AvifImagePlugin.SUPPORTED:
        fix = f"{EXPORT}, or install Pillow's official wheel"
        raise BadArtError("this build of Pillow cannot read AVIF", fix)
    with pillow_errors("AVIF"):
        file = AvifImagePlugin.AvifImageFile(io.BytesIO(data))
    count, orientation = file.n_frames, orientation_of(file.info.get("exif", b""))

    def frames() -> Iterator[TimedImage]:
        for number in range(count):
            file.seek(number)
            load("AVIF", file)
            duration = file.info["duration"] if count > 1 else None
            yield turn(rgba_copy(file), orientation), duration or None

    size = turned_size(*file.size, orientation)
    return [Part(size, count, frames(), not file.has_transparency_data)]
