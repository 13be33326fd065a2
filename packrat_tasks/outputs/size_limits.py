"""Refusing to write a file that would be too large to read back."""

from packrat_tasks.base.errors import PackratError, Problem

_MEND = "Split the atlas, or give its frames shorter names"


def check_size(file: str, size: int, most_bytes: int, fix: str = _MEND) -> None:
    if size > most_bytes:
        cause = f"would take {size:,} bytes, over the limit of {most_bytes >> 20:,} MiB"
        raise PackratError([Problem(file, cause, fix)])


def size_with_crlf(text: bytes) -> int:
    """What a committed file must be allowed, as a checkout may lengthen its line ends."""
    return len(text) + text.count(b"\n")
