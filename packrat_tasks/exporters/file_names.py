"""Names that become paths below an atlas's folder. Tags and layers can be called anything."""

import re
from collections.abc import Iterator, Sequence

from packrat_tasks.errors import Problem
from packrat_tasks.exporters.refusals import Named, clashes, unwritable
from packrat_tasks.names import folded

_LONGEST_NAME = 255  # bytes, on common disks
# Windows takes a backslash for a folder's end.
_NOT_A_PATH = re.compile(r"[\0-\x1f\\]|(^|/)\.{0,2}(/|$)")
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]/|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9])([./]|$)', re.IGNORECASE
)


def unwritable_files(paths: Sequence[Named]) -> Iterator[Problem]:
    yield from unwritable(paths, _is_no_path, "a file's path")
    yield from clashes(paths, "the file", folded)


def unportable_files(paths: Sequence[Named]) -> Iterator[Problem]:
    return unwritable(paths, _NOT_ON_WINDOWS.search, "a file's path on Windows")


def _is_no_path(path: str) -> bool:
    longest = max(map(len, path.encode(errors="replace").split(b"/")))
    return longest > _LONGEST_NAME or bool(_NOT_A_PATH.search(path))
