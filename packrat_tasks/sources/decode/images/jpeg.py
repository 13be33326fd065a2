"""JPEG. Of a file with several pictures (MPO), only the first is art; the rest are its variants."""

import io
from collections.abc import Iterator

from PIL.JpegImagePlugin import JpegImageFile

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images import exif
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.parts import Part, TimedImage


def decode(data: bytes, selection: Selection) -> list[Part]:
    exif.ignore_metadata_warnings()
    with pillow_errors("JPEG"):
        file = JpegImageFile(io.BytesIO(data))
    orientation = exif.orientation_of(file.info.get("exif", b""))

    def frames() -> Iterator[TimedImage]:
        load("JPEG", file)
        yield exif.turn(rgba_copy(file), orientation), None

    return [Part(exif.turned_size(*file.size, orientation), 1, frames(), opaque=True)]
