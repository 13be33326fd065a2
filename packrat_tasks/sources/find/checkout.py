"""Detect art that a git checkout lacks, so that it is not mistaken for art that was deleted."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.files import read_file
from packrat_tasks.base.names import joined, parents
from packrat_tasks.sources.find.clutter import WINDOWS_FOLDER_FILES, is_clutter

_MAX_LINK_BYTES = 1024
_MAX_GITMODULES_BYTES = 8 << 20


def placeholder_problem(path: str, full_path: str) -> Problem | None:
    """The problem, if this path is a link saved as text or a submodule that was not fetched."""
    if is_text_link(full_path):
        cause = "this is a link to a folder, checked out as a text file"
        fix = "Run `git config core.symlinks true` and check it out again, or `exclude` it"
        return Problem(path, cause, fix)
    return unfetched(path) if _is_unfetched_submodule(full_path) else None


def unfetched(path: str) -> Problem:
    fix = "Run `git submodule update --init --recursive`, or `exclude` it"
    return Problem(path, "this git submodule has not been fetched", fix)


def is_text_link(full_path: str) -> bool:
    """Where git cannot make links, as on Windows by default, it writes their targets as text."""
    with suppress(OSError, ValueError):
        text = read_file(full_path, _MAX_LINK_BYTES).decode()
        if text.strip() and "\n" not in text:
            target = joined(os.path.dirname(full_path), text)
            is_path = re.match(r"\.\./|(?:[A-Za-z]:)?/\w", text) and not os.path.isfile(target)
            return bool(is_path) or os.path.isdir(target)
    return False


def absent_submodules(folder: str) -> list[str]:
    """The full paths of the submodules of a folder's repository that have no folder at all.

    Archives and copies often leave empty folders out.
    """
    return [path for path in _submodules(folder) if not os.path.lexists(path)]


def git_folder(work_tree: str) -> str | None:
    """In a linked work tree or a submodule, `.git` is a file that says where the folder is."""
    path = os.path.join(work_tree, ".git")
    if not os.access(path, os.F_OK):
        return None
    with suppress(OSError, ValueError):
        target = os.fsdecode(read_file(path, _MAX_LINK_BYTES)).removeprefix("gitdir:").strip()
        return os.path.realpath(os.path.join(work_tree, target))
    return path


def left_out_by_sparse_checkout(folder: str) -> list[str]:
    """The full paths of the files that a sparse checkout of a folder's repository leaves out."""
    for top in _folders_up(folder):
        if (git := git_folder(top)) and os.path.isdir(git):
            if not os.path.exists(os.path.join(git, "info", "sparse-checkout")):
                break
            with suppress(OSError):
                return _skipped_files(top, os.stat(os.path.join(git, "index")).st_mtime_ns)
    return []


@lru_cache(maxsize=4)
def _skipped_files(top: str, index_time: int) -> list[str]:
    """`index_time` only makes the cached answer expire."""
    import subprocess

    listed = subprocess.run(["git", "ls-files", "-tz"], cwd=top, capture_output=True).stdout
    entries = (entry for entry in listed.split(b"\0") if entry.startswith(b"S "))
    return [os.path.join(top, os.fsdecode(entry[2:])) for entry in entries]


def _is_unfetched_submodule(folder: str) -> bool:
    try:
        names = [
            name
            for name in os.listdir(folder)
            if not (name in WINDOWS_FOLDER_FILES or is_clutter(name))
        ]
    except OSError:
        return False
    if names != [".git"] and any(name == ".git" or not name.startswith(".") for name in names):
        return False
    folder = os.path.realpath(folder)
    return folder in _submodules(os.path.dirname(folder))


def _submodules(folder: str) -> list[str]:
    """The full paths of the submodules of a folder's repository."""
    for top in _folders_up(folder):
        if os.access(listing := top + ".gitmodules", os.F_OK):
            with suppress(OSError):
                text = os.fsdecode(read_file(listing, _MAX_GITMODULES_BYTES))
                paths = re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', text)
                return [os.path.normpath(os.path.join(top, path)) for path in paths]
        if os.access(top + ".git", os.F_OK):
            break
    return []


@lru_cache(maxsize=4)
def _folders_up(folder: str) -> list[str]:
    """A folder and those that hold it, each with a final separator.

    Every scan looks in them all. It uses `os.access`, which is quick when a file is not there.
    """
    return [os.path.join(top, "") for top in (folder, *parents(folder))]
