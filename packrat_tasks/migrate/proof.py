"""What a game would find changed if it got the trial's files in place of the old ones."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError, PackratError
from packrat_tasks.base.names import from_disk, joined, natural, relative
from packrat_tasks.descriptors import READERS
from packrat_tasks.exporters import output_paths
from packrat_tasks.migrate.contents import Contents, read_contents
from packrat_tasks.migrate.merging import Move
from packrat_tasks.migrate.places import in_output
from packrat_tasks.migrate.sprites import (
    Difference,
    animation_differences,
    order_differences,
    sprite_differences,
)
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.folder import read_output
from packrat_tasks.outputs.paths import EditionPaths, OutputPaths
from packrat_tasks.pages.decode import decode_page


class Figures(NamedTuple):
    """Of all the pages, in every variant and image type."""

    pages: int
    area: int | None  # None if a page cannot be read
    size: int  # in bytes


class Proof(NamedTuple):
    sprites: int  # that were compared, in every variant and image type
    same: int  # as an engine draws them
    differences: list[Difference]
    gaps: list[str]  # why something was not compared
    before: Figures | None
    after: Figures


def prove(move: Move, old_files: Sequence[str], baked: Sequence[Output]) -> Proof:
    job, roles = move.job, output_paths(move.job.recipe)
    root, output = job.workspace.root, job.workspace.output
    files = {from_disk(relative(joined(output, file.path), root)): file for file in baked}

    def read_old(path: str) -> bytes:
        return read_output(joined(root, path))

    def read_new(path: str) -> bytes:
        return files[path].data or read_old(path)

    suffixes = {suffix for choice in job.recipe.settings.formats for suffix in choice.suffixes}
    new = [p for p, f in files.items() if (r := roles.role_of(f.path)) and r.suffix in suffixes]
    new_pages = [path for path in files if path not in new]
    old = [path for path in old_files if path in move.old.old_descriptors]
    old_pages = [path for path in old_files if path not in old]
    before = _figures(old_pages, read_old) if old_pages else None
    proof = Proof(0, 0, [], [], before, _figures(new_pages, read_new))
    choice = next((each for each in job.recipe.settings.formats if each.name in READERS), None)
    if not (old and choice):
        why = "Packrat cannot read its format" if old else "the old atlas is missing"
        return proof._replace(gaps=[why], differences=_unread(old_files))

    olds, news = (_by_edition(job, roles, paths, choice.suffix) for paths in (old, new))
    linked: set[str] = set()
    for edition in sorted(olds, key=roles.editions.index):
        try:
            was = read_contents(olds[edition], old_pages, read_old)
            now = read_contents(news[edition], new_pages, read_new, choice.name)
        except PackratError as error:
            proof.gaps.append(f"{error.problems[0].file}: {error.problems[0].cause}")
            proof.differences.extend(_unread(olds[edition]))
            continue
        is_scaled = any(
            v.factor != 1 for v in job.recipe.variants if v.name == edition.variant
        ) or any("source_scale" in rule.values for rule in job.recipe.settings.sprite)
        found = list(sprite_differences(was, now, choice.name, is_scaled=is_scaled))
        names = was.sprites.keys() | now.sprites.keys()
        unseen = {name for c in (was, now) for name, s in c.sprites.items() if s.pixels is None}
        same = (
            names
            - unseen
            - {difference.name for difference in found if difference.kind != "offset"}
        )
        proof = proof._replace(sprites=proof.sprites + len(names), same=proof.same + len(same))
        found += (*animation_differences(was, now), *_link_differences(was, now))
        if choice.name in ("json-array", "json-hash") and len(olds[edition]) == 1:
            found += order_differences(was, now)
        unlinked = was.linked.intersection(news[edition]) - now.linked
        found += (Difference("link", path, "was linked to") for path in sorted(unlinked))
        label = f"{edition.variant}{edition.image_mark}"
        proof.differences.extend(d._replace(edition=label) for d in found)
        proof.gaps.extend(was.gaps + now.gaps)
        linked |= now.linked
    if not olds:
        proof.gaps.append(f"the old atlas has no {choice.suffix} file")
        proof.differences.extend(_unread(old_files))
    # The bundles tell a game where the files are.
    is_listed = bool(job.workspace.bundles and job.recipe.settings.bundle is not False)
    needed = [path for edition in olds for path in news[edition] if path not in linked]
    if not is_listed:
        proof.differences.extend(_path_differences(old, old_pages, files, needed))
    return proof


def _unread(old_files: Sequence[str]) -> list[Difference]:
    return [Difference("unread", path) for path in old_files]


def _by_edition(
    job: Job, roles: OutputPaths, descriptors: Sequence[str], suffix: str
) -> dict[EditionPaths, list[str]]:
    """One whose name Packrat would not write goes by the variant and image type in that name."""

    def likeness(path: str, edition: EditionPaths) -> tuple[int, bool]:
        has_variant = edition.variant in path
        return len(edition.variant) if has_variant else -1, path.endswith(
            edition.image_mark + suffix
        )

    found = defaultdict(list)
    for path in sorted(descriptors, key=natural):
        if role := roles.role_of(in_output(job, path)):
            if role.suffix == suffix:
                found[role.edition].append(path)
        elif path.endswith(suffix):
            found[max(roles.editions, key=lambda edition: likeness(path, edition))].append(path)
    return found


def _link_differences(was: Contents, now: Contents) -> Iterator[Difference]:
    old, new = (sorted(set(map(posixpath.dirname, each.links))) for each in (was, now))
    if old and new and old != new:
        yield Difference("link", now.links[0], f"was {was.links[0]}")


def _path_differences(
    descriptors: Sequence[str], pages: Sequence[str], files: Mapping[str, object], needed: list[str]
) -> Iterator[Difference]:
    """Fewer pages will do. A game would not load a file under a new name, or one more of them."""
    for old in (descriptors, pages):
        is_kept = any(path in files for path in old)
        for path in (path for path in old if path not in files):
            yield Difference("surplus file" if is_kept else "lost file", path)
    yield from (Difference("new file", path) for path in needed if path not in descriptors)


def _figures(pages: Sequence[str], read: Callable[[str], bytes]) -> Figures:
    areas, size = [], 0
    for data in map(read, pages):
        size += len(data)
        areas.append(_area(data))
    return Figures(len(pages), sum(areas) if all(areas) else None, size)


def _area(data: bytes) -> int:
    """0 for a page that cannot be read."""
    if data.startswith(b"\x89PNG") and data[12:16] == b"IHDR":
        return int.from_bytes(data[16:20]) * int.from_bytes(data[20:24])
    with suppress(BadArtError):
        return prod(decode_page(data).size)
    return 0
