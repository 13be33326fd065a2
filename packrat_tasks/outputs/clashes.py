"""Finding the atlases, or variants of one atlas, that could write the same file."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.base.names import folded
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.paths import FileKind, OutputPaths


class Owner(NamedTuple):
    atlas: str
    variant: str | None  # None for the manifest


class Clash(NamedTuple):
    first: Owner
    second: Owner
    path: str
    is_inside: bool = False  # whether the second's file lies in the folder of the first's parts


def clashes(atlases: Sequence[OutputPaths]) -> Iterator[Clash]:
    """Letter case is ignored, as on Windows and macOS."""
    kinds = [(Owner(*kind.role.edition[:2]), kind) for paths in atlases for kind in paths.kinds()]
    files = [(Owner(p.common.atlas, None), p.common.atlas + MANIFEST) for p in atlases]
    files += ((owner, path) for owner, kind in kinds for path in examples(kind))
    numbered: dict[str, list[tuple[Owner, str]]] = {}  # by what comes before the number
    with_parts: dict[str, list[tuple[Owner, str]]] = {}  # by their folder
    for owner, (_, stems, ending, has_parts) in kinds:
        if stems.first is not None:
            number = "(0|[1-9][0-9]*)" if stems.first == 0 else "[1-9][0-9]*"
            rest = number + re.escape(folded(stems.after + ending))
            numbered.setdefault(folded(stems.before), []).append((owner, rest))
        if has_parts:
            with_parts.setdefault(folded(stems.whole), []).append((owner, folded(ending)))

    owners: dict[str, Owner] = {}
    for owner, path in files:
        if (first := owners.setdefault(file := folded(path), owner)) != owner:
            yield Clash(first, owner, path)
        for digit in re.finditer("[0-9]", file):
            for other, rest in numbered.get(file[: digit.start()], ()):
                if other != owner and re.fullmatch(rest, file[digit.start() :]):
                    yield Clash(other, owner, path)
        folder = file
        while folder := folder.rpartition("/")[0]:
            for other, ending in with_parts.get(folder, ()):
                is_own = other.atlas == owner.atlas and owner.variant in (None, other.variant)
                if file.endswith(ending) and not is_own:
                    yield Clash(other, owner, path, is_inside=True)


def examples(kind: FileKind) -> list[str]:
    """The paths of the first files of a kind."""
    stems = kind.stems
    found = [stems.whole] if stems.is_usual or kind.role.suffix else []
    found += () if stems.is_usual else (stems.stem(1), stems.stem(2))
    return [stem + kind.ending for stem in dict.fromkeys(found)]
