"""JPEG. Of a file with several pictures (MPO), only the first is art; the rest are its variants."""

import io
from collections.abc import Iterator

from PIL.JpegImagePlugin import JpegImageFile

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images import exif
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.parts import Part, TimedImage


def decode(data: bytes, selection: Selection) -> list[Part]:
    data, exif_block = _without_metadata(data)
    with pillow_errors("JPEG"):
        file = JpegImageFile(io.BytesIO(data))
    orientation = exif.orientation_of(exif_block)

    def frames() -> Iterator[TimedImage]:
        load("JPEG", file)
        yield exif.turn(rgba_copy(file), orientation), None

    return [Part(exif.turned_size(*file.size, orientation), 1, frames(), opaque=True)]


def _without_metadata(data: bytes) -> tuple[bytes, bytes]:
    """The file without its APP1 to APP13 segments, and its EXIF. Pillow fails on a damaged one."""
    kept, exif_block, at = [data[:2]], b"", 2
    while data[at : at + 1] == b"\xff" and data[at + 1 : at + 2] not in (b"", b"\xda", b"\xff"):
        segment = data[at : at + 2 + int.from_bytes(data[at + 2 : at + 4])]
        if not 0xE1 <= segment[1] <= 0xED:
            kept.append(segment)
        elif segment.startswith(b"Exif\0", 4):
            exif_block = exif_block or segment[10:]
        at += len(segment)
    return b"".join([*kept, data[at:]]), exif_block
