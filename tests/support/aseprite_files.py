"""Writes .aseprite files for tests, chunk by chunk.

    sprite(
        frame(layer("body"), cel(0, [[RED, BLUE]]), tags(tag("walk", 0, 1))),
        frame(link(0, to=0), duration=50),
        size=(2, 1),
    )

Pixels are rows of RGBA tuples, of (value, alpha) pairs, or of indices; an array or a Pillow image
will do. Layers are numbered in the order written, groups included.
"""

import zlib
from struct import pack

import numpy as np

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WHITE, BLACK, CLEAR = (255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)

RGBA, GRAY, INDEXED = 32, 16, 8
X_FLIP, Y_FLIP, DIAGONAL_FLIP = 1 << 31, 1 << 30, 1 << 29
DIRECTIONS = ["forward", "reverse", "pingpong", "pingpong_reverse"]
MODES = [
    *("normal", "multiply", "screen", "overlay", "darken", "lighten", "color_dodge", "color_burn"),
    *("hard_light", "soft_light", "difference", "exclusion", "hsl_hue", "hsl_saturation"),
    *("hsl_color", "hsl_luminosity", "addition", "subtract", "divide"),
]


def sprite(*frames, size=(1, 1), depth=RGBA, flags=1, transparent=0, colours=0, speed=100, ratio=1):
    """A whole file. Flag 1 makes layer opacity count; `speed` is for frames with no duration."""
    body = b"".join(frames)
    header = pack("<IHHHHHIH8x", 128 + len(body), 0xA5E0, len(frames), *size, depth, flags, speed)
    return (header + pack("<B3xHBB", transparent, colours, ratio, 1)).ljust(128, b"\0") + body


def animation(images, *chunks, durations=None):
    """A file of one layer with a frame for each RGBA image, and any tags or slices."""
    height, width = np.shape(images[0])[:2]
    frames = [
        frame(*([] if n else [layer(), *chunks]), cel(0, image), duration=duration)
        for n, (image, duration) in enumerate(
            zip(images, durations or [100] * len(images), strict=True)
        )
    ]
    return sprite(*frames, size=(width, height))


def frame(*chunks, duration=100):
    body, count = b"".join(chunks), len(chunks)
    return pack("<IHHH2xI", 16 + len(body), 0xF1FA, min(count, 0xFFFF), duration, count) + body


def chunk(kind, body=b""):
    return pack("<IH", 6 + len(body), kind) + body


def text(string):
    data = string if isinstance(string, bytes) else string.encode()
    return pack("<H", len(data)) + data


def layer(
    name="layer",
    *,
    level=0,
    visible=True,
    background=False,
    reference=False,
    mode="normal",
    opacity=255,
    tileset=None,
    kind=0,
    uuid=b"",
):
    flags = visible | background << 3 | reference << 6
    kind, tail = (kind, b"") if tileset is None else (2, pack("<I", tileset))
    head = pack("<HHH4xHB3x", flags, kind, level, _number(mode, MODES), opacity)
    return chunk(0x2004, head + text(name) + tail + uuid)


def group(name="group", *, opacity=0, **options):
    """Its children follow it, one level deeper. Aseprite stores an opacity of 0."""
    return layer(name, kind=1, opacity=opacity, **options)


def cel_chunk(layer, kind, body, *, at=(0, 0), opacity=255, z=0):
    return chunk(0x2005, pack("<HhhBHh5x", layer, *at, opacity, kind, z) + body)


def cel(layer, pixels, *, raw=False, **placing):
    pixels = np.asarray(pixels, np.uint8)
    data = pixels.tobytes() if raw else zlib.compress(pixels.tobytes())
    size = pack("<HH", pixels.shape[1], pixels.shape[0])
    return cel_chunk(layer, 0 if raw else 2, size + data, **placing)


def link(layer, to, **placing):
    return cel_chunk(layer, 1, pack("<H", to), **placing)


def tilemap(layer, words, *, masks=(0x1FFFFFFF, X_FLIP, Y_FLIP, DIAGONAL_FLIP), bits=32, **placing):
    words = np.asarray(words, "<u4")
    head = pack("<HHHIIII10x", words.shape[1], words.shape[0], bits, *masks)
    return cel_chunk(layer, 3, head + zlib.compress(words.tobytes()), **placing)


def tileset(tiles, *, number=0, name="tiles", external=False, embedded=True, zero_is_empty=True):
    tiles = np.asarray(tiles, np.uint8)
    count, height, width = tiles.shape[:3]
    flags = external | embedded << 1 | zero_is_empty << 2
    data = zlib.compress(tiles.tobytes())
    body = pack("<IIIHHh14x", number, flags, count, width, height, 1) + text(name)
    body += pack("<II", 1, 0) if external else b""
    return chunk(0x2023, body + (pack("<I", len(data)) + data if embedded else b""))


def palette(colours, *, first=0, length=None, name=None):
    length = first + len(colours) if length is None else length
    label = text(name) if name else b""
    entries = b"".join(pack("<H4B", bool(name), *colour) + label for colour in colours)
    return chunk(0x2019, pack("<III8x", length, first, first + len(colours) - 1) + entries)


def old_palette(*packets, kind=0x0004):
    """Each packet is a count of entries to skip, and a list of colours."""
    body = b"".join(
        bytes([skip, len(colours) % 256, *(level for colour in colours for level in colour[:3])])
        for skip, colours in packets
    )
    return chunk(kind, pack("<H", len(packets)) + body)


def tag(name, first, last, direction="forward", *, repeat=0, colour=(0, 0, 0)):
    head = pack("<HHBH6x3Bx", first, last, _number(direction, DIRECTIONS), repeat, *colour)
    return head + text(name)


def tags(*entries):
    return chunk(0x2018, pack("<H8x", len(entries)) + b"".join(entries))


def key(frame, bounds, *, center=None, pivot=None):
    return frame, bounds, center, pivot


def slice_(name, *keys):
    has_center, has_pivot = any(k[2] for k in keys), any(k[3] for k in keys)
    body = pack("<II4x", len(keys), has_center | has_pivot << 1) + text(name)
    for number, bounds, center, pivot in keys:
        body += pack("<IiiII", number, *bounds)
        body += pack("<iiII", *center or (0, 0, 0, 0)) if has_center else b""
        body += pack("<ii", *pivot or (0, 0)) if has_pivot else b""
    return chunk(0x2022, body)


def user_data(data=None, *, colour=None, properties=None, extensions=None):
    """For what precedes it. A property is a plain value, or a pair of a type and its bytes."""
    maps = ({0: properties} if properties else {}) | (extensions or {})
    body = pack("<I", bool(data) | bool(colour) << 1 | bool(maps) << 2)
    body += (text(data) if data else b"") + bytes(colour or ())
    if maps:
        entries = b"".join(pack("<I", owner) + _typed(found)[2:] for owner, found in maps.items())
        body += pack("<II", 8 + len(entries), len(maps)) + entries
    return chunk(0x2020, body)


def extension_names(names):
    entries = b"".join(pack("<IB7x", number, 2) + text(name) for number, name in names.items())
    return chunk(0x2008, pack("<I8x", len(names)) + entries)


def rows(image):
    """An image's pixels, in the form that `cel` takes."""
    return [list(map(tuple, row)) for row in np.asarray(image).tolist()]


def _typed(value):
    match value:
        case None:
            return pack("<H", 0)
        case bool():
            return pack("<H?", 0x01, value)
        case int():
            return pack("<Hq", 0x08, value)
        case float():
            return pack("<Hd", 0x0C, value)
        case str():
            return pack("<H", 0x0D) + text(value)
        case list():
            return pack("<HIH", 0x11, len(value), 0) + b"".join(map(_typed, value))
        case dict():
            entries = b"".join(text(name) + _typed(item) for name, item in value.items())
            return pack("<HI", 0x12, len(value)) + entries
    kind, data = value
    return pack("<H", kind) + data


def _number(value, names):
    return names.index(value) if isinstance(value, str) else value
