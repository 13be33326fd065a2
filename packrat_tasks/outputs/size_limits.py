"""Refusing to write a file that would be too large to read back."""

from packrat_tasks.base.errors import PackratError, Problem

_USUAL_FIX = "Split the atlas, or give its frames shorter names"


def check_size(file: str, size: int, most_bytes: int, fix: str = _USUAL_FIX) -> None:
    if size > most_bytes:
        cause = f"would take {size:,} bytes, over the limit of {most_bytes >> 20:,} MiB"
        raise PackratError([Problem(file, cause, fix)])


def size_with_crlf(text: bytes) -> int:
    """The size that a text file may have after a checkout, which can change LF to CRLF."""
    return len(text) + text.count(b"\n")
