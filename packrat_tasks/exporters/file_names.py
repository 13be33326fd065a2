"""Names that become paths below an atlas's folder. Tags and layers can be called anything."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import folded, windows_refuses
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters.refusals import Named, clashes, unwritable
from packrat_tasks.outputs.paths import EditionPaths

_LONGEST_NAME = 255  # bytes, on common disks
# Windows takes a backslash for a folder's end.
_NOT_A_PATH = re.compile(r"[\0-\x1f\\]|(^|/)\.{0,2}(/|$)")


def unwritable_files(paths: Sequence[Named], editions: Sequence[EditionPaths]) -> Iterator[Problem]:
    """The paths are those of all the atlas's formats, still without an image type or a hash."""
    added = max(len(e.descriptor("").final(digest(b""))) - len(e.stem()) for e in editions)
    yield from unwritable(paths, partial(_is_no_path, room=added), "a file's path")
    yield from clashes([*paths, *_folders(paths)], "the file", folded)


def unportable_files(paths: Sequence[Named]) -> Iterator[Problem]:
    return unwritable(paths, windows_refuses, "a file's path on Windows")


def _folders(paths: Sequence[Named]) -> Iterable[Named]:
    """Each folder once, since it cannot have a file's name."""
    found: dict[str, Named] = {}
    for path, source in paths:
        folder = path
        while (folder := folder.rpartition("/")[0]) and folded(folder) not in found:
            found[folded(folder)] = folder, source
    return found.values()


def _is_no_path(path: str, room: int) -> bool:
    """`room` is left in the file's own name."""
    *folders, file = map(len, path.encode(errors="replace").split(b"/"))
    longest = max([*folders, file + room])
    return longest > _LONGEST_NAME or bool(_NOT_A_PATH.search(path))
