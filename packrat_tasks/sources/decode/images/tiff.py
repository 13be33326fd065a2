"""TIFF. Pages are frames without durations; thumbnails and masks are not pages."""

import io
from collections.abc import Iterator

from PIL import Image, ImageSequence
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import cut_off, damaged, unsupported
from packrat_tasks.sources.decode.images import samples
from packrat_tasks.sources.decode.images.pillow import load, pillow_errors, rgba_copy
from packrat_tasks.sources.decode.images.pixels import check_indices
from packrat_tasks.sources.decode.parts import Part, TimedImage

_THUMBNAIL_OR_MASK = 0b101  # of NewSubfileType
_WHITE_IS_ZERO, _YCBCR, _LAB = 0, 6, 8  # of PhotometricInterpretation
_UNCOMPRESSED, _UNSIGNED, _PREMULTIPLIED, _PLANAR = 1, 1, 1, 2


class _WholeReads(io.BytesIO):
    """Pillow only warns if a file ends among its tags, and drops the pages that follow."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if size and len(data) < size:
            raise cut_off("TIFF")
        return data


def decode(data: bytes, selection: Selection) -> list[Part]:
    if data.startswith(b"MM\0+"):  # Pillow would take it for a classic TIFF.
        raise unsupported("TIFF", "big-endian BigTIFF")
    with pillow_errors("TIFF"):
        pages = _page_numbers(data)
        file = TiffImageFile(io.BytesIO(data))
    file.seek(pages[0])
    size = file.size

    def frames() -> Iterator[TimedImage]:
        for number in pages:
            file.seek(number)
            if file.size != size:
                raise BadArtError("the TIFF pages differ in size", "Save each page as its own file")
            yield _decode_page(file), None

    return [Part(size, len(pages), frames(), opaque=not file.has_transparency_data)]


def _page_numbers(data: bytes) -> list[int]:
    """Find the pages, and check that their pixels are all there: Pillow may not notice a gap."""
    file, numbers = TiffImageFile(_WholeReads(data)), []
    for page in ImageSequence.Iterator(file):
        tags = file.tag_v2
        starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
        lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
        if any(start + length > len(data) for start, length in zip(starts, lengths, strict=False)):
            raise cut_off("TIFF")
        height = tags[Tag.ImageLength]
        if Tag.StripOffsets in tags and len(starts) * tags.get(Tag.RowsPerStrip, height) < height:
            raise damaged("TIFF", "its pixels end early")
        if not tags.get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
            numbers.append(page.tell())
    return numbers or [0]


def _decode_page(file: TiffImageFile) -> Image.Image:
    tags = file.tag_v2
    depth = tags.get(Tag.BitsPerSample, (1,))[0]
    if feature := _misread_feature(file, depth):
        raise unsupported("TIFF", feature)
    # Pillow turns the page as it loads, and without this would also obey an orientation in XMP.
    file.getexif()[Tag.Orientation] = tags.get(Tag.Orientation, 1)
    load("TIFF", file)
    if file.mode in ("P", "PA"):
        check_indices("TIFF", file, range(len(tags[Tag.ColorMap]) // 3))
    if file.mode.startswith("I;16"):  # Pillow's conversion would clip these greys, not scale them.
        peak, greys = (1 << depth) - 1, samples.samples_of(file)
        is_inverted = tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO
        return samples.to_image(peak - greys if is_inverted else greys, "L", peak).convert("RGBA")
    return rgba_copy(file.convert("LA") if file.mode == "La" else file)


def _misread_feature(file: TiffImageFile, depth: int) -> str | None:
    """What the current page uses, if anything, for which Pillow gives wrong pixels and no error."""
    tags = file.tag_v2
    colours = tags.get(Tag.PhotometricInterpretation)
    is_uncompressed = tags.get(Tag.Compression, _UNCOMPRESSED) == _UNCOMPRESSED
    is_planar = tags.get(Tag.PlanarConfiguration) == _PLANAR
    if colours == _LAB:
        return "Lab colour"
    if colours == _YCBCR and is_uncompressed:
        return "uncompressed YCbCr colour"
    if depth > 16 or tags.get(Tag.SampleFormat, (_UNSIGNED,))[0] != _UNSIGNED:
        return "signed, floating-point or 32-bit samples"
    if depth > 8 and is_planar and is_uncompressed:
        return "uncompressed 16-bit samples in separate planes"
    if depth == 16 and _PREMULTIPLIED in tags.get(Tag.ExtraSamples, ()):
        return "16-bit premultiplied alpha"
    return None
