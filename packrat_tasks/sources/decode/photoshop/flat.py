"""The flat picture at the end of a Photoshop file.

Pillow's plugin leaves the white matte in, takes a spare channel for alpha, returns the dummy of a
file that has no flat picture, and opens neither PSB nor 16 bits.
"""

import struct
from collections.abc import Iterator
from functools import reduce

from PIL import Image, ImageChops

from packrat_tasks.model.geometry import Size
from packrat_tasks.sources.decode.checks import Cursor, check_size, damaged, unsupported
from packrat_tasks.sources.decode.images.pixels import look_up
from packrat_tasks.sources.decode.parts import Part, TimedImage

_KIND = "Photoshop"
_MODES = {1: "L", 2: "P", 3: "RGB", 4: "CMYK"}
_OTHER_MODES = {0: "Bitmap", 7: "Multichannel", 8: "Duotone", 9: "Lab"}
_RAW, _PACKED = 0, 1
_ALPHA_NAMES, _CLEAR_INDEX, _ALPHA_IDS, _VERSION_INFO = 1006, 1047, 1053, 1057  # resources
# In a PSB, the lengths of these blocks take eight bytes.
_LONG_BLOCKS = b"LMsk Lr16 Lr32 Layr Mt16 Mt32 Mtrn Alph FMsk lnk2 lnkE FEid FXid PxSD cinf"
_MATTE_ROUNDING = 4  # how much darker than its white matte a pixel may be stored


def flat_part(data: bytes) -> Part | None:
    """None if the file holds only a dummy."""
    cursor = Cursor(_KIND, data)
    version, channels, height, width, depth, code = struct.unpack(">4xH6xHIIHH", cursor.read(26))
    if code not in _MODES:
        raise unsupported(_KIND, f"the colour mode {_OTHER_MODES[code]}")
    if depth not in (8, 16):
        raise unsupported(_KIND, f"{depth} bits a channel")
    check_size(width, height)
    size, mode, is_psb = (width, height), _MODES[code], version == 2
    palette = _section(cursor, 4)
    resources = dict(_resources(_section(cursor, 4)))
    layers = _section(cursor, 8 if is_psb else 4)
    is_packed, stored = _channels(cursor, channels, size, depth, is_psb)
    if resources.get(_VERSION_INFO, b"")[4:5] == b"\0":
        return None
    colours = Image.getmodebands(mode)
    has_alpha = channels > colours and _has_transparency(layers, resources, is_psb)

    def frames() -> Iterator[TimedImage]:
        planes = [_plane(plane, size, depth, is_packed) for plane in stored[: colours + has_alpha]]
        if mode == "P":
            yield _indexed(planes[0], palette, resources.get(_CLEAR_INDEX)), None
            return
        if mode == "CMYK":  # Its inks are stored inverted.
            image = ImageChops.invert(Image.merge(mode, planes[:colours]))
        else:
            image = Image.merge(mode, planes[:colours])
        yield _without_matte(image, planes[-1]) if has_alpha else image.convert("RGBA"), None

    return Part(size, 1, frames(), opaque=not has_alpha and mode != "P")


def _section(cursor: Cursor, length_bytes: int) -> bytes:
    return cursor.read(int.from_bytes(cursor.read(length_bytes)))


def _resources(data: bytes) -> Iterator[tuple[int, bytes]]:
    cursor = Cursor(_KIND, data)
    while cursor.at + 12 <= len(data):
        number, name_length = struct.unpack(">4xHB", cursor.read(7))
        cursor.at += name_length | 1
        yield number, _section(cursor, 4)
        cursor.at += cursor.at % 2


def _channels(
    cursor: Cursor, count: int, size: Size, depth: int, is_psb: bool
) -> tuple[bool, list[bytes]]:
    """Whether the channels are packed, and the bytes of each."""
    compression, (width, height) = int.from_bytes(cursor.read(2)), size
    if not 0 < count <= 56:
        raise damaged(_KIND, f"it claims {count} channels")
    if compression == _RAW:
        lengths = [width * height * depth // 8] * count
    elif compression == _PACKED:
        rows = struct.Struct(f">{height}{'I' if is_psb else 'H'}")
        lengths = [sum(rows.unpack(cursor.read(rows.size))) for _ in range(count)]
    else:
        raise unsupported(_KIND, "a ZIP-compressed flat picture")
    return compression == _PACKED, [cursor.read(length) for length in lengths]


def _has_transparency(layers: bytes, resources: dict[int, bytes], is_psb: bool) -> bool:
    """Whether the channel after the colours is alpha. If not, it is a saved selection."""
    cursor, length_bytes = Cursor(_KIND, layers), 8 if is_psb else 4
    records = _section(cursor, length_bytes) if layers else b""
    if not records and cursor.at + 4 <= len(layers):  # 16-bit layers are in a later block.
        _section(cursor, 4)  # the global mask
        while cursor.at + 12 <= len(layers):
            key = cursor.read(8)[4:]
            block = _section(cursor, length_bytes if key in _LONG_BLOCKS.split() else 4)
            cursor.at += -len(block) % 4
            if key in (b"Mtrn", b"Mt16"):
                return True
            if key == b"Lr16":
                records = block
    if count := int.from_bytes(records[:2], signed=True):
        return count < 0
    if _ALPHA_IDS in resources:
        return not any(resources[_ALPHA_IDS][:4])
    return _ALPHA_NAMES not in resources


def _plane(data: bytes, size: Size, depth: int, is_packed: bool) -> Image.Image:
    if is_packed:
        in_bytes = size[0] * depth // 8, size[1]
        plane = Image.frombytes("L", in_bytes, data, "packbits", "L")
        if depth == 8:
            return plane
        data = plane.tobytes()
    return Image.frombytes("L", size, data[:: depth // 8])


def _indexed(plane: Image.Image, palette: bytes, clear: bytes | None) -> Image.Image:
    """The palette holds all its reds, then its greens, then its blues."""
    colours = b"".join(palette[index::256] for index in range(256))
    alphas = b"\xff" * int.from_bytes(clear) + b"\0" if clear else b""
    return look_up(_KIND, Image.frombytes("P", plane.size, plane.tobytes()), colours, alphas)


def _without_matte(image: Image.Image, alpha: Image.Image) -> Image.Image:
    """Photoshop mixes translucent pixels with white. Some other editors store them as they are."""
    colours, white = image.convert("RGB").split(), ImageChops.invert(alpha)
    lacking = ImageChops.subtract(white, reduce(ImageChops.darker, colours))
    if any(lacking.histogram(alpha)[_MATTE_ROUNDING + 1 :]):
        return Image.merge("RGBA", [*colours, alpha])
    premultiplied = [ImageChops.subtract(colour, white) for colour in colours]
    return Image.merge("RGBa", [*premultiplied, alpha]).convert("RGBA")
