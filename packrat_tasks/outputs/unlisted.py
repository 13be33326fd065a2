"""Finding an atlas's files that its manifest omits, as after a merge that kept only one side."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from packrat_tasks.base.names import from_disk
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.outputs.manifest import Manifest
from packrat_tasks.outputs.paths import (
    any_output,
    has_own_hash,
    is_hashed,
    plain_path,
    without_hash,
)
from packrat_tasks.outputs.recognition import is_page

ContentHash = Callable[[str], str | None]  # gives a file's hash, or None if it cannot be read


def unlisted_files(folder: Folder, manifest: Manifest, content: ContentHash) -> set[str]:
    """The unlisted files that are named like outputs and can be shown to be outputs.

    These are pages that have Packrat's mark and continue the listed page numbers, descriptors that
    mention those pages, and files with a hash in their name. A copy of a listed file is the user's.
    """
    paths, digests = {f.path for f in manifest.files}, {f.digest for f in manifest.files}
    as_output = any_output(manifest.atlas).fullmatch
    endings = {found["ending"] for found in map(as_output, paths) if found}
    above, name = posixpath.split(manifest.atlas)
    near = (posixpath.join(above, other) for other in folder.names_in(above, prefix=name))
    named = filter(None, (as_output(path) for path in near if path not in paths))
    stems = {found[0]: found["stem"] for found in named if found["ending"] in endings}
    numbers = {f[0]: int(f["page"] or 1) for f in map(as_output, [*paths, *stems]) if f}
    first_gap = min({*range(1, len(numbers) + 2)} - {*numbers.values()})
    pages = [
        path
        for path, stem in stems.items()
        if numbers[path] < first_gap
        if is_page(folder.full(path)) and content(path) not in digests
    ]
    descriptors = (
        path
        for page in pages
        for path, stem in stems.items()
        if stem == stems[page] and _mentions(folder.full(path), posixpath.basename(page))
    )
    below: Iterator[str] = (
        path for path in _files_below(folder, manifest.atlas) if path not in paths
    )
    plain = {plain_path(file) for file in manifest.files if has_own_hash(file)}
    beside = (
        posixpath.join(f, n) for f in set(map(posixpath.dirname, plain)) for n in folder.names_in(f)
    )
    below = chain(below, (p for p in beside if p not in paths and without_hash(p) in plain))
    hashed = (p for p in filter(is_hashed, below) if is_hashed(p, content(p) or "-"))
    return {*pages, *descriptors, *hashed, *filter(is_hashed, stems)}


def _mentions(full_path: str, name: str) -> bool:
    with suppress(OSError):
        return name.encode() in read_output(full_path)
    return False


def _files_below(folder: Folder, path: str) -> Iterator[str]:
    top = folder.full(path)
    for parent, _, names in os.walk(top):
        prefix = path + from_disk(parent[len(top) :]).replace(os.sep, "/")
        yield from (f"{prefix}/{from_disk(name)}" for name in names)
