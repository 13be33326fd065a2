"""Names of files and frames, which are read, compared and sorted the same way on every machine."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator

_DIGITS = re.compile(r"([0-9]+)")
_DEVICE = r"con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³]"
_NOT_ON_WINDOWS = rf'(?i)[<>:"|?*]|[. ](?:/|$)|(?:^|/)(?:{_DEVICE}) *(?:[./]|$)'


def from_disk(name: str) -> str:
    """A file name decoded as UTF-8, even if the locale made Python decode it otherwise."""
    return name if name.isascii() else os.fsencode(name).decode(errors="surrogateescape")


def joined(folder: str, path: str) -> str:
    """Join a folder and a path, in the form that Python's file functions need in any locale."""
    native = path if path.isascii() else os.fsdecode(path.encode(errors="surrogateescape"))
    return os.path.join(folder, native)


def relative(path: str, start: str) -> str:
    """A path relative to a folder, with `/`. A path on another drive is returned unchanged."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return path


def is_below(path: str, folder: str) -> bool:
    """Whether a normalised, absolute path is this folder or lies inside it."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def parents(path: str) -> Iterator[str]:
    """The folders that hold a path, nearest first."""
    while (folder := os.path.dirname(path)) != path:
        yield folder
        path = folder


def composed(name: str) -> str:
    """The NFC form of a name, which macOS may have stored decomposed."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """A form that is equal for names which are one file on Windows or macOS."""
    return composed(name).casefold()


def windows_refuses(path: str) -> bool:
    """Whether Windows would refuse a relative path, alter it, or treat it as a device."""
    return bool(re.search(_NOT_ON_WINDOWS, path))


def refused_here(path: str) -> bool:
    return sys.platform == "win32" and windows_refuses(path)


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `2` before `10`. The name itself breaks ties such as `01` and `1`."""
    parts: list[str | int] = list(_DIGITS.split(name))
    parts[1::2] = map(int, parts[1::2])
    return parts, name
