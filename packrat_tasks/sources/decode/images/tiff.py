"""TIFF. Pages are frames without durations; thumbnails and masks are not pages."""

import io
import struct
import sys
from collections.abc import Callable, Iterator

from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.images import samples
from packrat_tasks.sources.decode.images.checks import (
    EXPORT,
    check_limit,
    cut_off,
    damaged,
    unsupported,
)
from packrat_tasks.sources.decode.images.exif import directories, turn
from packrat_tasks.sources.decode.images.pixels import Size, TimedImage, check_indices
from packrat_tasks.sources.decode.parts import Part

_THUMBNAIL_OR_MASK = 0b101
_WHITE_IS_ZERO, _YCBCR = 0, 6
_PREMULTIPLIED, _PLANAR = 1, 2
_SWAPPED = {"L": "B", "B": "L", "N": "B" if sys.byteorder == "little" else "L"}


class _File(TiffImagePlugin.TiffImageFile):
    """Pillow's reader, without its lower size limit and without turning the picture."""

    @property
    def stored_size(self) -> Size:
        return self.tag_v2[Tag.ImageWidth], self.tag_v2[Tag.ImageLength]

    def load_prepare(self) -> None:
        self.im = Image.new(self.mode, self.stored_size).im

    def load_end(self) -> None:
        pass

    def pixels(self, rename: Callable[[str], str]) -> Image.Image:
        """Decode the current page, passing its raw modes through `rename`. May be repeated."""
        tiles, stream = self.tile, self.fp
        self.tile = [
            tile._replace(args=(rename(tile.args[0]), *tile.args[1:]))
            for tile in tiles
            if tile.args
        ]
        self.load()
        image = self.copy()
        image.info.clear()
        self.tile, self.fp = tiles, stream
        return image


def decode(data: bytes, selection: Selection) -> list[Part]:
    """Yield each page. They must be of one size, like the frames of any other source."""
    if data.startswith(b"MM\0+"):  # Pillow would take it for a small one.
        raise unsupported("TIFF", "big-endian BigTIFF")
    pages = _pages(data)
    try:
        file = _File(io.BytesIO(data))
    except SyntaxError as error:
        if "unknown pixel mode" in str(error):
            raise unsupported("TIFF", "a rare layout of channels") from error
        raise
    file.seek(pages[0])
    size = file.size

    def frames() -> Iterator[TimedImage]:
        for page in pages:
            file.seek(page)
            if file.size != size:
                raise BadArtError("the TIFF pages differ in size", "Save each page as its own file")
            _check_strips(file, len(data))
            yield turn(_decode_page(file), file.tag_v2.get(Tag.Orientation, 1)), None

    return [Part(size, len(pages), frames(), not file.mode.endswith(("A", "a")))]


def _pages(data: bytes) -> list[int]:
    """Number the directories that are pages. Pillow would only warn of one that is cut off."""
    try:
        found = list(directories(data))
    except struct.error:
        raise cut_off("TIFF") from None
    if any(place.stop > len(data) for fields in found for place in fields.values()):
        raise cut_off("TIFF")
    if not found:
        raise damaged("TIFF", "it has no pages")
    check_limit(len(found), limits.MAX_FRAMES, "pages and thumbnails")
    kinds = (data[fields.get(Tag.NewSubfileType, slice(0))] for fields in found)
    pages = [n for n, kind in enumerate(kinds) if not sum(kind) & _THUMBNAIL_OR_MASK]
    return pages or [0]


def _check_strips(file: _File, file_length: int) -> None:
    """Refuse missing pixels here: libtiff would print a message, and Pillow might allow them."""
    tags = file.tag_v2
    if Tag.TileWidth in tags:  # libtiff makes room for a whole tile, however small the page.
        tile_pixels = tags[Tag.TileWidth] * tags[Tag.TileLength]
        check_limit(tile_pixels, limits.MAX_FRAME_PIXELS, "pixels in a tile", EXPORT)
    starts = tags.get(Tag.StripOffsets) or tags[Tag.TileOffsets]
    lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
    if any(start + length > file_length for start, length in zip(starts, lengths, strict=False)):
        raise cut_off("TIFF")
    if max(tile.extents[3] for tile in file.tile if tile.extents) < file.stored_size[1]:
        raise damaged("TIFF", "its pixels end early")


def _decode_page(file: _File) -> Image.Image:
    tags = file.tag_v2
    depth = tags.get(Tag.BitsPerSample, (1,))[0]
    if file.mode == "LAB":
        raise unsupported("TIFF", "Lab colour")
    if tags.get(Tag.PhotometricInterpretation) == _YCBCR and not file.use_load_libtiff:
        raise unsupported("TIFF", "uncompressed YCbCr colour")  # Pillow misreads it.
    if depth > 16 or tags.get(Tag.SampleFormat, (1,))[0] != 1:
        raise unsupported("TIFF", "signed, floating-point or 32-bit samples")
    planar = tags.get(Tag.PlanarConfiguration) == _PLANAR
    premultiplied = tags.get(Tag.ExtraSamples, ())[:1] == (_PREMULTIPLIED,)
    if planar and file.use_load_libtiff and file.mode == "RGBA":
        premultiplied = False  # Pillow divides these by alpha, whatever the raw mode

    def as_stored(raw_mode: str) -> str:
        """Stop Pillow from dividing by alpha, and from reading 16-bit planes as 8-bit ones."""
        if depth == 16 and len(raw_mode) == 1:
            raw_mode += ";16L" if tags.prefix == b"II" else ";16B"
        return raw_mode if file.mode == "La" else raw_mode.replace("a", "A")

    def low_bytes(raw_mode: str) -> str:
        raw_mode = as_stored(raw_mode)
        return raw_mode[:-1] + _SWAPPED[raw_mode[-1]]

    image = file.pixels(as_stored)
    if image.mode in ("P", "PA"):
        check_indices("TIFF", image, range(len(tags[Tag.ColorMap]) // 3))
    if depth <= 8 and not premultiplied:
        return image.convert("RGBA")
    peak = (1 << depth) - 1
    if image.mode.startswith("I;16"):
        mode, deep = "L", samples.samples_of(image)
        if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
            deep = peak - deep
    elif depth == 16:
        mode, deep = image.mode, samples.join_bytes(image, file.pixels(low_bytes))
    else:
        mode, deep = image.mode.upper(), samples.samples_of(image)
    if premultiplied:
        deep = samples.unpremultiply(deep, peak)
    return samples.to_image(deep, mode, peak).convert("RGBA")
