"""`palette = true`: the bands of a PNG page as indices into the page's own colours.

It avoids NumPy, whose import takes longer than a repaint.
"""

import io
from collections.abc import Iterable

from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from packrat_tasks.model.settings import Effort
from packrat_tasks.pages.encode import png


def palette_of(bands: Iterable[png.Band]) -> bytes | None:
    """The bands' RGBA colours, or None if they are too many. Opaque ones, last, store no alpha."""
    found: set[bytes] = set()
    for band in bands:
        if band.colours is None:
            return None
        colours = bytes.fromhex(band.colours)
        found.update(colours[start : start + 4] for start in range(0, len(colours), 4))
        if len(found) > png.PALETTE_SIZE:
            return None
    return b"".join(sorted(found, key=lambda colour: (colour[3], colour)))


def indexed(width: int, palette: bytes, effort: Effort, band: png.Band) -> png.Band:
    """The indexed form of an RGBA band. Pillow's own conversion to a palette is not exact."""
    size = width, band.length // (4 * width + 1)
    with PngImageFile(io.BytesIO(b"".join(png.assemble(*size, [band])))) as image:
        pixels = memoryview(image.tobytes()).cast("I")
    index_of = {colour: index for index, colour in enumerate(memoryview(palette).cast("I"))}
    rows = bytes(map(index_of.__getitem__, pixels))
    if (depth := png.index_depth(len(index_of))) < 8:
        rows = Image.frombytes("P", size, rows).tobytes("raw", f"P;{depth}")
    return png.indexed_band(Image.frombytes("L", (len(rows) // size[1], size[1]), rows), effort)
