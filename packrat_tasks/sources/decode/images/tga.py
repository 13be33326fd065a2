"""TGA. Pillow takes any fourth channel for straight alpha, which it is only in some files."""

import io
import struct
from collections.abc import Iterator

from PIL import Image
from PIL.TgaImagePlugin import TgaImageFile

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import take, unsupported
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.images.pixels import check_indices, look_up, unless_all_clear
from packrat_tasks.sources.decode.parts import Part, TimedImage

_INDEXED, _GREY = 1, 3  # image types
# What the extension area of version 2 can say of the fourth channel.
_ABSENT, _JUNK, _UNKNOWN, _STRAIGHT, _PREMULTIPLIED = range(5)


def decode(data: bytes, selection: Selection) -> list[Part]:
    image_type, alpha_bits = data[2] & 7, data[17] & 15
    colour_bits = data[7] if image_type == _INDEXED else data[16]
    if image_type != _GREY and colour_bits < 24:  # Pillow reads their alpha bit inverted.
        raise unsupported("TGA", f"{colour_bits}-bit colours")
    with pillow_errors("TGA"):
        file = TgaImageFile(io.BytesIO(data))
    alpha = _kind_of_alpha(data) if colour_bits in (16, 32) else _ABSENT

    def frames() -> Iterator[TimedImage]:
        file.palette = None  # Pillow 11 fails to load a colour map that has alpha.
        load("TGA", file)
        image = _look_up_colours(file, data) if file.mode == "P" else rgba_copy(file)
        if alpha in (_ABSENT, _JUNK):
            image.putalpha(255)
        elif alpha == _PREMULTIPLIED:
            image = Image.frombytes("RGBa", image.size, image.tobytes()).convert("RGBA")
        elif alpha != _STRAIGHT and alpha_bits != 8:
            # Many writers store alpha without counting its bits in the header; others store zeros.
            image = unless_all_clear(image)
        yield image, None

    return [Part(file.size, 1, frames(), opaque=alpha in (_ABSENT, _JUNK))]


def _look_up_colours(indices: Image.Image, data: bytes) -> Image.Image:
    id_length, first, count, bits = struct.unpack_from("<B2xHHB", data)
    check_indices("TGA", indices, range(first, first + count))
    step = bits // 8
    table = bytes(first * step) + take("TGA", data, 18 + id_length, count * step)
    colours = b"".join(table[at : at + 3][::-1] for at in range(0, len(table), step))
    return rgba_copy(look_up("TGA", indices, colours, table[3::4] if bits == 32 else b""))


def _kind_of_alpha(data: bytes) -> int:
    if data.endswith(b"TRUEVISION-XFILE.\0") and (area := int.from_bytes(data[-26:-22], "little")):
        return take("TGA", data, area + 494, 1)[0]
    return _UNKNOWN
