"""WebP, still or animated."""

import io

from PIL.WebPImagePlugin import WebPImageFile

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import check_size, take
from packrat_tasks.sources.decode.images.animation import repeat_count
from packrat_tasks.sources.decode.images.pillow import part_of, pillow_errors
from packrat_tasks.sources.decode.parts import Part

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
    return [part_of("WebP", file, file.n_frames, repeat_count(file.info["loop"]))]
