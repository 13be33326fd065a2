"""Finding an atlas's files that its manifest lacks, as after a merge that took one side of it."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress

from packrat_tasks.names import from_disk
from packrat_tasks.store import manifest
from packrat_tasks.store.folder import Folder, read_output
from packrat_tasks.store.manifest import Manifest
from packrat_tasks.store.recognition import is_page


def unlisted_files(
    folder: Folder, listing: Manifest, content: Callable[[str], str | None]
) -> set[str]:
    """Those that have the name of an output and show themselves to be one.

    They are pages with Packrat's mark, the descriptors that name those, and files that are named
    for their own hash. A copy of a listed file is the user's.
    """
    paths, digests = {f.path for f in listing.files}, {f.digest for f in listing.files}
    as_output = manifest.names_beside(listing.atlas).fullmatch
    endings = {found["ending"] for found in map(as_output, paths) if found}
    above, name = posixpath.split(listing.atlas)
    near = (posixpath.join(above, other) for other in folder.names_in(above, start=name))
    named = filter(None, (as_output(path) for path in near if path not in paths))
    stems = {found[0]: found["stem"] for found in named if found["ending"] in endings}
    pages = [path for path in stems if is_page(folder.full(path)) and content(path) not in digests]
    descriptors = (
        path
        for page in pages
        for path, stem in stems.items()
        if stem == stems[page] and _mentions(folder.full(path), posixpath.basename(page))
    )
    others = (path for path in (*stems, *_files_below(folder, listing.atlas)) if path not in paths)
    hashed = filter(manifest.is_hashed, others)
    return {*pages, *descriptors, *(p for p in hashed if manifest.is_hashed(p, content(p) or "-"))}


def _mentions(full_path: str, name: str) -> bool:
    with suppress(OSError):
        return name.encode() in read_output(full_path)
    return False


def _files_below(folder: Folder, path: str) -> Iterator[str]:
    top = folder.full(path)
    for place, _, names in os.walk(top):
        start = path + from_disk(place[len(top) :]).replace(os.sep, "/")
        yield from (f"{start}/{from_disk(name)}" for name in names)
