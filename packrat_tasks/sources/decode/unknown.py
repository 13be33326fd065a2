"""The error for a file of no type that Packrat reads, saying what it seems to be."""

import re

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.files import is_lfs_pointer
from packrat_tasks.sources.decode.checks import EXPORT, RESTORE

_OTHER_FORMATS = {
    "a GIMP (XCF) document": rb"gimp xcf",
    "a PDF or Illustrator document": rb"%PDF|%!PS",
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

# How a file starts, and the cause and the fix to report.
_MISTAKES = {
    rb"ASEF": (
        "the file is an Adobe colour swatch, not an Aseprite sprite",
        "Exclude it, or move it",
    ),
    rb"....\xe0\xa5": ("the Aseprite data is cut off or damaged", RESTORE),
    rb"\Z": ("the file is empty", "Save it again, or remove it"),
    rb"(\x89|\xef\xbf\xbd)PNG(\n|\r\r\n|\r\n\x1a\r|\r\n\x1a\n)": (
        "the PNG data was altered as if it were text",
        "Mark images as binary in .gitattributes, then restore or export it again",
    ),
    rb"(?i)\s*<(!doctype html|html)": ("the file is a web page, not an image", "Download it again"),
}


def unknown_type(data: bytes) -> BadArtError:
    if is_lfs_pointer(data):
        cause = "the file is a Git LFS pointer, not the image itself"
        return BadArtError(cause, "Run `git lfs pull`")
    head = data[:2048]
    for signature, (cause, fix) in _MISTAKES.items():
        if re.match(signature, head, re.DOTALL):
            return BadArtError(cause, fix)
    for description, signature in _OTHER_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            return BadArtError(f"the file is {description}, which Packrat cannot read", EXPORT)
    return BadArtError(
        f"the file is not an image in a known format (it starts with {head[:8].hex(' ')})",
        f"{EXPORT}, or exclude it",
    )
