"""Telling that an atlas's files differ only because another kind of machine encoded its pages."""

import re
from collections.abc import Mapping

from packrat_tasks.outputs.paths import without_hash
from packrat_tasks.pages.encode.gpu.mark import mark_of


def other_machines(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> set[str]:
    """The kinds that made the old pages, or none if anything else differs too.

    The mappings hold the content of the files that differ, by path.
    """
    before, after = ({without_hash(p): data for p, data in files.items()} for files in (old, new))
    if before.keys() != after.keys() or len(before) != len(old):
        return set()
    machines = set()
    for path, data in before.items():
        theirs, ours = mark_of(data), mark_of(after[path])
        if theirs and ours and theirs.content == ours.content and theirs.machine != ours.machine:
            machines.add(theirs.machine)
        elif _without_hashes(data) != _without_hashes(after[path]):
            return set()
    return machines


def _without_hashes(descriptor: bytes) -> bytes:
    return re.sub(rb"\.[0-9a-f]{12}(?=\.)", b"", descriptor)
