"""TGA. Pillow takes any fourth channel for straight alpha, which it is only in some files."""

import io
from collections.abc import Iterator

from PIL import Image
from PIL.TgaImagePlugin import TgaImageFile

from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images.checks import take, unsupported
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.images.pixels import TimedImage, check_indices, unless_all_clear
from packrat_tasks.sources.decode.parts import Part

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
    alpha = _kind_of_alpha(data) if file.has_transparency_data else _ABSENT

    def frames() -> Iterator[TimedImage]:
        load("TGA", file)
        if file.mode == "P":
            first, count = (int.from_bytes(data[at : at + 2], "little") for at in (3, 5))
            check_indices("TGA", file, range(first, first + count))
        image = rgba_copy(file)
        if alpha in (_ABSENT, _JUNK):
            image.putalpha(255)
        elif alpha == _PREMULTIPLIED:
            image = Image.frombytes("RGBa", image.size, image.tobytes()).convert("RGBA")
        elif alpha != _STRAIGHT and alpha_bits != 8:
            # Many writers store alpha without counting its bits in the header; others store zeros.
            image = unless_all_clear(image)
        yield image, None

    return [Part(file.size, 1, frames(), opaque=alpha in (_ABSENT, _JUNK))]


def _kind_of_alpha(data: bytes) -> int:
    if data.endswith(b"TRUEVISION-XFILE.\0") and (area := int.from_bytes(data[-26:-22], "little")):
        return take("TGA", data, area + 494, 1)[0]
    return _UNKNOWN
