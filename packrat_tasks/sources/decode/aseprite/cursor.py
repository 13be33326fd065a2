"""Bounded reads of the format's primitive types, and its error messages."""

import struct
from typing import Any

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode import checks


def damaged(detail: str) -> BadArtError:
    """The error for a file that breaks the format's rules."""
    return BadArtError(
        f"the Aseprite data is damaged ({detail})",
        "Save it again, or restore it from version control",
    )


def unsupported(feature: str) -> BadArtError:
    """The error for what a later Aseprite may write."""
    return checks.unsupported("Aseprite", feature)


class Cursor:
    """Reads `data` from `at`, and refuses to pass `end`."""

    def __init__(self, data: bytes, at: int, end: int) -> None:
        self._data, self._at, self._end = data, at, end

    @property
    def left(self) -> int:
        return self._end - self._at

    def fields(self, layout: str) -> tuple[Any, ...]:
        """The next values, laid out as for `struct`."""
        return struct.unpack_from(layout, self._data, self._advance(struct.calcsize(layout)))

    def take(self, length: int) -> bytes:
        return self._data[self._advance(length) : self._at]

    def text(self) -> str:
        return self.take(*self.fields("<H")).decode(errors="replace")

    def section(self, length: int) -> "Cursor":
        """A cursor for the next `length` bytes, which this one passes over."""
        return Cursor(self._data, self._advance(length), self._at)

    def _advance(self, length: int) -> int:
        start = self._at
        if not 0 <= length <= self._end - start:
            raise damaged(f"the record at byte {start:,} does not fit its stated size")
        self._at += length
        return start
