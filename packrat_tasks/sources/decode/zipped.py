"""Krita and OpenRaster documents: ZIP archives that hold a merged picture of their layers."""

import io
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits
from packrat_tasks.model.geometry import Size
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import EXPORT, check_limit, check_size, damaged
from packrat_tasks.sources.decode.images import png
from packrat_tasks.sources.decode.parts import Part

_MERGED = "mergedimage.png"
_ENTRY_SIGNATURE = b"PK\x01\x02"  # It starts each line of the archive's directory.
_SAVE_AGAIN = "Save it again with a current editor, or export it as PNG beside it"


def decode(data: bytes, selection: Selection) -> list[Part]:
    check_limit(data.count(_ENTRY_SIGNATURE), limits.MAX_ZIP_ENTRIES, "entries", EXPORT)
    with ZipFile(io.BytesIO(data)) as archive:
        size = _canvas(archive)
        check_size(*size)
        if _MERGED not in archive.namelist():
            raise BadArtError("the document has no merged picture", _SAVE_AGAIN)
        most = limits.MAX_MERGED_BYTES_PER_PIXEL * size[0] * size[1] + limits.MAX_ZIP_XML_BYTES
        length = archive.getinfo(_MERGED).file_size
        check_limit(length, min(most, limits.MAX_SOURCE_BYTES), "bytes of merged picture", EXPORT)
        (part,) = png.decode(_read(archive, _MERGED), selection)
    if part.size != size:
        cause = "its merged picture is {}x{}, but its canvas is {}x{}".format(*part.size, *size)
        raise BadArtError(cause, _SAVE_AGAIN)
    return [part]


def _canvas(archive: ZipFile) -> Size:
    names = archive.namelist()
    if "maindoc.xml" in names:
        timelines = [name for name in names if name.endswith(".keyframes.xml")]
        document, *channels = _parsed(archive, ["maindoc.xml", *timelines])
        if any(len(channel) > 1 for root in channels for channel in root.iterfind("{*}channel")):
            cause = "the Krita document is animated, and its merged picture holds only one frame"
            raise BadArtError(cause, "Render its frames as PNG files, and `exclude` it")
        (image,) = document.iterfind("{*}IMAGE")
        return int(image.attrib["width"]), int(image.attrib["height"])
    if "stack.xml" in names:
        (image,) = _parsed(archive, ["stack.xml"])
        return int(image.attrib["w"]), int(image.attrib["h"])
    cause = "the file is a ZIP archive, but not a Krita or OpenRaster document"
    raise BadArtError(cause, f"{EXPORT}, or exclude it")


def _parsed(archive: ZipFile, names: list[str]) -> Iterator[ElementTree.Element]:
    length = sum(archive.getinfo(name).file_size for name in names)
    check_limit(length, limits.MAX_ZIP_XML_BYTES, "bytes of XML", EXPORT)
    for name in names:
        text = _read(archive, name).decode("utf-8-sig", "replace")
        if "<!ENTITY" in text:  # An entity could grow past the limit.
            raise damaged("XML", f"{name} declares an entity")
        yield ElementTree.fromstring(text)


def _read(archive: ZipFile, name: str) -> bytes:
    """Inflates no more than the length that the directory states, which has been checked."""
    with archive.open(name) as entry:
        return entry.read(archive.getinfo(name).file_size)
