"""Writes an RGBA .aseprite file: layers, frames, tags and slices."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from struct import pack
from typing import NamedTuple

from .pixels import PALETTE, Box, Point, Sprite

DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
_LAYER, _CEL, _PROFILE, _TAGS = 0x2004, 0x2005, 0x2007, 0x2018
_PALETTE, _USER_DATA, _SLICE = 0x2019, 0x2020, 0x2022


class Frame(NamedTuple):
    layers: Mapping[str, Sprite]  # bottom first, with the same names and size in every frame
    duration: int  # milliseconds


class Tag(NamedTuple):
    name: str
    first: int
    last: int
    colour: str
    direction: str = "forward"
    repeat: int = 0  # for ever


class Slice(NamedTuple):
    name: str
    colour: str
    keys: Mapping[int, Box]  # from each of these frames on; both corners are included
    pivot: Point | None = None  # from the top left of the box


def aseprite_file(frames: Sequence[Frame], tags: Sequence[Tag], slices: Sequence[Slice]) -> bytes:
    opening = [_srgb(), _palette(), *_tags(tags), *map(_layer, frames[0].layers)]
    for item in slices:
        opening += [_slice(item), _colour(item.colour)]
    body = b"".join(_frame(frame, [] if n else opening) for n, frame in enumerate(frames))

    size = next(iter(frames[0].layers.values())).size
    depth, layers_have_opacity, speed = 32, 1, 100
    square_pixels, grid = (1, 1), (0, 0, 16, 16)
    header = pack("<IHHHH", 128 + len(body), 0xA5E0, len(frames), *size)
    header += pack("<HIH12xH", depth, layers_have_opacity, speed, len(PALETTE))
    header += pack("<BBhhHH84x", *square_pixels, *grid)
    return header + body


def _frame(frame: Frame, opening: list[bytes]) -> bytes:
    chunks = [*opening, *_cels(frame)]
    body, count = b"".join(chunks), len(chunks)
    return pack("<IHHH2xI", 16 + len(body), 0xF1FA, count, frame.duration, count) + body


def _cels(frame: Frame) -> Iterator[bytes]:
    opacity, compressed = 255, 2
    for number, image in enumerate(frame.layers.values()):
        if box := image.getbbox():
            cel = image.crop(box)
            head = pack("<HhhBH7xHH", number, *box[:2], opacity, compressed, *cel.size)
            yield _chunk(_CEL, head + zlib.compress(cel.tobytes()))


def _srgb() -> bytes:
    return _chunk(_PROFILE, pack("<H14x", 1))


def _palette() -> bytes:
    entries = b"".join(pack("<2x4B", *colour) for colour in PALETTE.values())
    return _chunk(_PALETTE, pack("<III8x", len(PALETTE), 0, len(PALETTE) - 1) + entries)


def _layer(name: str) -> bytes:
    visible_and_editable, opacity = 3, 255
    return _chunk(_LAYER, pack("<H10xB3x", visible_and_editable, opacity) + _text(name))


def _tags(tags: Sequence[Tag]) -> list[bytes]:
    body = pack("<H8x", len(tags))
    for tag in tags:
        body += pack("<HHBH6x", tag.first, tag.last, DIRECTIONS.index(tag.direction), tag.repeat)
        body += pack("<3Bx", *PALETTE[tag.colour][:3]) + _text(tag.name)
    return [_chunk(_TAGS, body), *(_colour(tag.colour) for tag in tags)]


def _slice(item: Slice) -> bytes:
    has_pivot = 2 if item.pivot else 0
    body = pack("<II4x", len(item.keys), has_pivot) + _text(item.name)
    for frame, (left, top, right, bottom) in item.keys.items():
        body += pack("<IiiII", frame, left, top, right - left + 1, bottom - top + 1)
        body += pack("<ii", *item.pivot) if item.pivot else b""
    return _chunk(_SLICE, body)


def _colour(colour: str) -> bytes:
    """The colour of the slice or tag that this chunk follows."""
    has_colour = 2
    return _chunk(_USER_DATA, pack("<I4B", has_colour, *PALETTE[colour]))


def _text(text: str) -> bytes:
    return pack("<H", len(text.encode())) + text.encode()


def _chunk(kind: int, body: bytes) -> bytes:
    return pack("<IH", 6 + len(body), kind) + body
