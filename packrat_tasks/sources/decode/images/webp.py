"""WebP, still or animated."""

import io
from collections.abc import Iterator

from PIL.WebPImagePlugin import WebPImageFile

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import check_size, take
from packrat_tasks.sources.decode.images.animation import repeat_count
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.parts import Part, TimedImage

_ANIMATED, _HAS_ALPHA = 0x02, 0x10  # flags in byte 20, if the file has the extended header


def decode(data: bytes, selection: Selection) -> list[Part]:
    data = take("WebP", data, 0, 8 + int.from_bytes(data[4:8], "little"))
    if data[12:16] == b"VP8X":  # the extended header
        # Opening the file makes room for its canvas. Only this header can ask for too much.
        check_size(*(1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27)))
        if data[20] & _ANIMATED:
            # Where opaque frames do not cover the canvas, it is clear. Pillow would make it black.
            data = data[:20] + bytes([data[20] | _HAS_ALPHA]) + data[21:]
    with pillow_errors("WebP"):
        file = WebPImageFile(io.BytesIO(data))
    count, orientation = file.n_frames, orientation_of(file.info.get("exif", b""))

    def frames() -> Iterator[TimedImage]:
        for number in range(count):
            file.seek(number)
            load("WebP", file)
            duration = file.info["duration"] if count > 1 else None
            yield turn(rgba_copy(file), orientation), duration or None

    size, repeat = turned_size(*file.size, orientation), repeat_count(file.info["loop"])
    return [Part(size, count, frames(), not file.has_transparency_data, repeat)]
