"""The mark in the header of a page for the GPU. It fits the 44 spare bytes of a DDS file."""

import re
from typing import NamedTuple

DDS, KTX, KTX2 = b"DDS ", b"\xabKTX 11\xbb\r\n\x1a\n", b"\xabKTX 20\xbb\r\n\x1a\n"
_HEADER_BYTES = 1024  # at most, in a page of Packrat's
_PATTERN = rb"Packrat ([ps])([ud]) ([0-9a-f]{16}) ([!-~]{1,16})"


class Mark(NamedTuple):
    premultiplied: bool
    bottom_up: bool
    content: str  # a hash of the pixels and the options, which is the same on every machine
    machine: str  # the kind that encoded it

    def written(self) -> bytes:
        flags = ("p" if self.premultiplied else "s") + ("u" if self.bottom_up else "d")
        return f"Packrat {flags} {self.content:.16} {self.machine:.16}".encode()


def is_for_gpu(data: bytes) -> bool:
    return data.startswith((DDS, KTX, KTX2))


def mark_of(data: bytes) -> Mark | None:
    if not (is_for_gpu(data) and (found := re.search(_PATTERN, data[:_HEADER_BYTES]))):
        return None
    return Mark(found[1] == b"p", found[2] == b"u", found[3].decode(), found[4].decode())
