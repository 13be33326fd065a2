"""The bytes of a source file, or why they cannot be had."""

import os
import sys
from contextlib import suppress

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.files import read_file
from packrat_tasks.base.names import refused_here
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.limits import MAX_SOURCE_BYTES
from packrat_tasks.outputs.recognition import has_page_mark

PAGE_PREFIX = "page:"
_SHORT_PATH = 240  # characters that Windows always takes
_STUB = ".icloud"  # Before macOS 14, iCloud leaves `.NAME.icloud` for a file that it takes away.


def read_source(full_path: str) -> bytes:
    return read_file(full_path, MAX_SOURCE_BYTES)


def hash_source(full_path: str) -> str:
    """A hash of the content, which starts with `PAGE_PREFIX` for a page that Packrat baked."""
    data = read_source(full_path)
    return PAGE_PREFIX * has_page_mark(data) + digest(data)


def with_evicted(names: list[str]) -> list[str]:
    """A folder's names, with those of the files that iCloud has only stubs of."""
    if _STUB not in "/".join(names):  # One search is quicker than a test of each name.
        return names
    return list(dict.fromkeys([*names, *filter(None, map(stub_of, names))]))


def stub_of(name: str) -> str:
    """The name of the file that an iCloud stub replaces, or `""` if this is no stub."""
    return name[1:].removesuffix(_STUB) if name.startswith(".") and name.endswith(_STUB) else ""


def still_exists(full_path: str) -> bool:
    """Whether a file that its folder listed is still there, even if it cannot be reached."""
    try:
        os.lstat(full_path)
    except (FileNotFoundError, NotADirectoryError):
        # Windows also reports "not found" for a path that is too long or has a reserved name.
        folder, name = os.path.split(full_path)
        doubtful = sys.platform == "win32" and (len(full_path) > _SHORT_PATH or refused_here(name))
        with suppress(OSError):
            return doubtful and name in os.listdir(folder)
        return False
    except OSError:
        pass
    return True


def unreadable(path: str, full_path: str, error: OSError) -> Problem:
    if not (os.path.lexists(full_path) or isinstance(error, PermissionError)):
        return out_of_reach(path)
    if os.path.islink(full_path) and not os.path.exists(full_path):
        return Problem(path, "this link leads to no file", "Fix or remove the link")
    return Problem(path, f"cannot be read ({error.strerror})", "Make it readable, or `exclude` it")


def out_of_reach(path: str) -> Problem:
    cause = "its path is too long for this system, or has a name that the system reserves"
    return Problem(path, cause, "Move or rename it, or on Windows enable long paths")
