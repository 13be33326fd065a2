"""The palette chunks. Each edits the palette in force, which is RGBA bytes.

It ends with the last entry that the file gives. Any that the file skips are clear.
"""

from packrat_tasks.sources.decode.aseprite.cursor import Cursor

_BLACK = b"\0\0\0\xff"
_MAX_COLOURS = 256  # a palette may be longer, but a pixel is one byte


def edit_new(palette: bytes, chunk: Cursor) -> bytes:
    """Apply the chunk that has alpha and names, and may resize the palette."""
    length, first, last = chunk.fields("<III8x")
    length = min(length or _MAX_COLOURS, _MAX_COLOURS)
    edited = bytearray(palette[: 4 * length])
    for index in range(first, min(last + 1, length)):
        edited = edited.ljust(4 * index, b"\0")
        flags, colour = chunk.fields("<H4s")
        edited[4 * index : 4 * index + 4] = colour
        if flags & 1:
            chunk.text()
    return bytes(edited)


def edit_old(palette: bytes, chunk: Cursor, *, six_bit: bool) -> bytes:
    """Apply the chunk of opaque colours, which Aseprite still writes wherever it suffices."""
    edited = bytearray(palette)
    first = 0
    for _ in range(*chunk.fields("<H")):
        skip, count = chunk.fields("<BB")
        first += skip  # unlike FLI, Aseprite does not add the counts of earlier packets
        colours = chunk.take(3 * (count or 256))
        if six_bit:
            colours = bytes((level << 2 | level >> 4) & 255 for level in colours)
        start, count = 4 * min(first, _MAX_COLOURS), len(colours) // 3
        entries = bytearray(_BLACK * count)
        for channel in range(3):
            entries[channel::4] = colours[channel::3]
        edited = edited.ljust(start, b"\0")
        edited[start : start + len(entries)] = entries
    return bytes(edited[: 4 * _MAX_COLOURS])
