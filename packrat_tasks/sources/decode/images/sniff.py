"""Tell a file's format from its first bytes, since extensions lie."""

import re

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.files import is_lfs_pointer
from packrat_tasks.sources.decode.images.checks import EXPORT

_READABLE = {
    "GIF": rb"GIF8[79]a",
    "JPEG": rb"\xff\xd8\xff",
    "WebP": rb"RIFF....WEBP",
    "BMP": rb"BM.{13}\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    # TGA has no signature: this is a palette flag, an image type and a depth that go together.
    "TGA": rb".(\x01[\x01\x09]|[\0\x01][\x02\x03\x0a\x0b]).{13}[\x01\x08\x0f\x10\x18\x20]",
}

_UNREADABLE = {
    "a Photoshop (PSD) document": rb"8BPS",
    "a GIMP (XCF) document": rb"gimp xcf",
    "an SVG drawing": rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg",
    "a PDF or Illustrator document": rb"%PDF|%!PS",
    "a ZIP archive, such as a Krita or OpenRaster document": rb"PK\x03\x04",
    "an AVIF image": rb"....ftypavi[fs]",
    "a HEIF image": rb"....ftyp(hei[cx]|m[is]f1)",
    "a JPEG XL image": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "a JPEG 2000 image": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "a Windows icon": rb"\0\0\x01\0[^\0]\0",
    "a DDS texture": rb"DDS ",
    "a KTX texture": rb"\xabKTX",
    "an OpenEXR image": rb"v/1\x01",
    "a QOI image": rb"qoif",
    "a Netpbm image": rb"P[1-7]\s",
}

_MISHAPS = {
    rb"\Z": ("the file is empty", "Save it again, or remove it"),
    rb"(\x89|\xef\xbf\xbd)PNG(\n|\r\r\n|\r\n\x1a\r|\r\n\x1a\n)": (
        "the PNG data was altered as if it were text",
        "Mark images as binary in .gitattributes, then restore or export it again",
    ),
    rb"(?i)\s*<(!doctype html|html)": ("the file is a web page, not an image", "Download it again"),
}


def sniff(data: bytes) -> str:
    """Name the format of `data` if we decode it; otherwise raise, saying what it seems to be."""
    if data.startswith(b"\x89PNG\r\n\x1a\n"):  # nearly all art; spare it the patterns
        return "PNG"
    if is_lfs_pointer(data):
        raise BadArtError(
            "the file is a Git LFS pointer, not the image itself", "Run `git lfs pull`"
        )
    head = data[:2048]
    for kind, signature in _READABLE.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    for signature, (cause, fix) in _MISHAPS.items():
        if re.match(signature, head):
            raise BadArtError(cause, fix)
    for description, signature in _UNREADABLE.items():
        if re.match(signature, head, re.DOTALL):
            raise BadArtError(f"the file is {description}, which Packrat cannot read", EXPORT)
    raise BadArtError(
        f"the file is not an image in a known format (it starts with {head[:8].hex(' ')})",
        f"{EXPORT}, or exclude it",
    )
