"""The table of the file types that Packrat reads as art.

A run with nothing to do needs the extensions, so this module imports no decoder until one is used.
"""

import re
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from packrat_tasks.model.tags import Selection
    from packrat_tasks.sources.decode.parts import Decoder, Part


class SourceType(NamedTuple):
    name: str  # as messages spell it
    module: str  # in this package, with a function `decode(data, selection) -> list[Part]`
    extensions: tuple[str, ...]  # in lower case; they decide which files are art
    signature: bytes  # a regular expression for how its files start, which decides how one is read
    libraries: tuple[str, ...] = ("pillow",)  # the distributions whose versions shape its pixels
    uses_layers: bool = False  # whether the selection of layers and tags changes what it gives
    yields_to_export: bool = False  # whether a file of its name and of an export's type wins
    extra: str = ""  # an optional distribution that shapes its pixels, as its folder is spelt

    def decode(self, data: bytes, selection: "Selection") -> list["Part"]:
        """Read a file's parts, of which there is at least one. Any thread may call this.

        Bad input raises only `BadArtError`, here or while iterating over a part's frames.
        """
        return _decoder(self)(data, selection)


_WITH_NUMPY = ("numpy", "pillow")
_AVIF_BRAND = rb"....ftyp(....){0,8}avi[fs]"
# TGA has no signature. This is a palette flag, an image type and a bit depth that go together.
_TGA_HEADER = rb".(\x01[\x01\x09]|[\0\x01][\x02\x03\x0a\x0b]).{13}[\x01\x08\x0f\x10\x18\x20]"
# XML in UTF-8 whose first element is `svg`, XML in UTF-16, or gzip.
_SVG_START = (
    rb"(\xef\xbb\xbf)?\s*(?!<!(?i:doctype html))(<[?!].*?)?<(\w+:)?svg\b"
    rb"|\xff\xfe<\0|\xfe\xff\0<|\x1f\x8b\x08"
)

# The first match wins. An Aseprite file starts with its length, which may spell a later signature.
SOURCE_TYPES = (
    SourceType("PNG", "images.png", ("png", "apng"), rb"\x89PNG\r\n\x1a\n", _WITH_NUMPY),
    SourceType(
        "Aseprite",
        "aseprite",
        ("ase", "aseprite"),
        rb"....\xe0\xa5.{126}\xfa\xf1",
        _WITH_NUMPY,
        uses_layers=True,
    ),
    SourceType("GIF", "images.gif", ("gif",), rb"GIF8[79]a"),
    SourceType("JPEG", "images.jpeg", ("jpg", "jpeg", "jpe", "jfif"), rb"\xff\xd8\xff"),
    SourceType("WebP", "images.webp", ("webp",), rb"RIFF....WEBP"),
    SourceType("BMP", "images.bmp", ("bmp",), rb"BM.{13}\0\0\0", _WITH_NUMPY),
    SourceType("TIFF", "images.tiff", ("tif", "tiff"), rb"II[*+]\0|MM\0[*+]", _WITH_NUMPY),
    SourceType(
        "SVG",
        "svg.drawing",
        ("svg", "svgz"),
        _SVG_START,
        (*_WITH_NUMPY, "resvg_py"),
        yields_to_export=True,
    ),
    SourceType("AVIF", "images.avif", ("avif",), _AVIF_BRAND, yields_to_export=True),
    SourceType(
        "Photoshop",
        "photoshop",
        ("psd", "psb"),
        rb"8BPS",
        _WITH_NUMPY,
        uses_layers=True,
        yields_to_export=True,
        extra="psd_tools",
    ),
    SourceType(
        "Krita or OpenRaster",
        "zipped",
        ("kra", "ora"),
        rb"PK\x03\x04",
        _WITH_NUMPY,
        yields_to_export=True,
    ),
    SourceType("TGA", "images.tga", ("tga",), _TGA_HEADER),
)
EXTENSIONS = frozenset(extension for row in SOURCE_TYPES for extension in row.extensions)
EXPORT_EXTENSIONS = frozenset(
    extension for row in SOURCE_TYPES if not row.yields_to_export for extension in row.extensions
)


def is_svg(path: str) -> bool:
    """Whether a file is named as a drawing, and so may have linked pictures and fonts."""
    return path.lower().endswith((".svg", ".svgz"))


def type_of(data: bytes) -> SourceType:
    """Tell a file's type from its first bytes, or raise a `BadArtError` that says what it is."""
    for source_type in SOURCE_TYPES:
        if re.match(source_type.signature, data, re.DOTALL):
            return source_type
    from packrat_tasks.sources.decode.unknown import unknown_type

    raise unknown_type(data)


@cache
def _decoder(source_type: SourceType) -> "Decoder":
    from packrat_tasks.sources.decode.parts import run_decoder

    module = import_module(f"{__package__}.{source_type.module}")
    return partial(run_decoder, source_type.name, module.decode)
