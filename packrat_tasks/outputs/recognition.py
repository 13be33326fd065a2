"""Recognising Packrat's files by their content, for when no manifest lists them."""

import os
import posixpath
import re
from contextlib import suppress
from functools import partial

from packrat_tasks.base.files import is_lfs_pointer
from packrat_tasks.base.names import joined
from packrat_tasks.model.atlas import PNG_MARK, PREMULTIPLIED_MARK, XMP_MARK
from packrat_tasks.model.limits import MAX_OUTPUT_BYTES
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST
from packrat_tasks.outputs.paths import any_output

_AFTER_PNG_HEADER = 37  # where the name of the second chunk starts
_MARK_WINDOW = 4096  # the mark lies within so many bytes of either end
_LEAST_SHARED = 0.6


def has_page_mark(data: bytes) -> bool:
    """Whether an image has the mark that Packrat puts in its pages. WebP keeps it at the end."""
    if data.startswith(b"\x89PNG"):
        return data.startswith(PNG_MARK, _AFTER_PNG_HEADER)
    from packrat_tasks.pages.encode.gpu.mark import mark_of

    if mark_of(data):
        return True
    return XMP_MARK in data[:_MARK_WINDOW] or XMP_MARK in data[-_MARK_WINDOW:]


def is_marked_premultiplied(data: bytes) -> bool:
    from packrat_tasks.pages.encode.gpu.mark import mark_of

    if for_gpu := mark_of(data):
        return for_gpu.premultiplied
    ends = data[:_MARK_WINDOW] + data[-_MARK_WINDOW:]
    return any(mark + PREMULTIPLIED_MARK in ends for mark in (PNG_MARK, XMP_MARK))


def is_page(full_path: str) -> bool:
    with suppress(OSError), open(full_path, "rb") as file:
        start = file.read(_MARK_WINDOW)
        file.seek(max(0, os.fstat(file.fileno()).st_size - _MARK_WINDOW))
        return has_page_mark(start + file.read())
    return False


def is_blank(full_path: str, most_bytes: int = MAX_OUTPUT_BYTES) -> bool:
    """Whether a file is empty or all zeros, which a power cut can do to a newly written one."""
    with suppress(OSError):
        if os.path.isfile(full_path) and os.path.getsize(full_path) <= most_bytes:
            with open(full_path, "rb") as file:
                return not any(part.strip(b"\0") for part in iter(partial(file.read, 1 << 20), b""))
    return False


def has_conflict(data: bytes) -> bool:
    return bool(re.search(rb"(?m)^<{7} ", data))


def is_changed_by_git(data: bytes) -> bool:
    """Whether an output has a merge conflict, or is a Git LFS pointer that was not fetched."""
    return has_conflict(data) or is_lfs_pointer(data)


def is_earlier_version(data: bytes, expected: bytes) -> bool:
    """Whether a descriptor is the expected one, apart from its numbers and some of its sprites.

    It must start with the same two lines, and consist mostly of expected lines. A descriptor from
    another tool fails this test.
    """

    def lines(text: bytes) -> list[bytes]:
        return re.sub(rb"\.[0-9a-f]{12}\b|[-_]?[0-9]+(?:\.[0-9]+)?|,", b"", text).splitlines()

    old, new = lines(data), lines(expected)
    known = set(new)
    shared = sum(len(line) for line in old if line in known)
    return old[:2] == new[:2] and shared > _LEAST_SHARED * sum(map(len, old))


def without_outputs(folder: str, names: list[str]) -> list[str]:
    """The file names in a folder that no manifest there lists, so that pages are never art."""
    if ".manifest." not in "/".join(names):
        return names
    baked: set[str] = set()
    for atlas in manifest.atlases_among(names):
        for ending in (JOURNAL, MANIFEST):  # If a write ends meanwhile, it leaves the manifest.
            if found := manifest.read(full_path := joined(folder, atlas + ending)):
                paths = (posixpath.split(file.path) for file in found.files)
                baked.update(n for above, n in paths if above == posixpath.dirname(found.atlas))
            elif is_blank(full_path):
                named = filter(any_output(atlas).fullmatch, names)
                baked.update(name for name in named if is_blank(joined(folder, name)))
    return [name for name in names if name not in baked]
