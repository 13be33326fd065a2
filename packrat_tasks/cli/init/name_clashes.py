"""Chooses among files that would give one name, such as an Aseprite file and its export.

The export is what the game ships, so the source replaces it only if their pixels are the same.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.names import composed, joined, natural
from packrat_tasks.base.raster import Pixels
from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init.omissions import Omission, Reason, replaced_by
from packrat_tasks.model import limits
from packrat_tasks.model.art import indexed
from packrat_tasks.model.settings import Settings, Variant
from packrat_tasks.sources.find.discovery import extension_of
from packrat_tasks.sources.read.decoding import decode
from packrat_tasks.sources.read.options import ReadOptions
from packrat_tasks.sources.read.page_fit import sprite_limit
from packrat_tasks.sources.read.trimming import is_blank

_ASEPRITE = ("ase", "aseprite")
_RANKS = {"png": 0, "jpg": 2, "jpeg": 2, "jfif": 2, "gif": 3, "aseprite": 4, "ase": 5}
_ANIMATABLE = (*_ASEPRITE, "gif", "apng", "webp")
_NUMBERED = re.compile(r"(.+?)[-_ .]?[0-9]+", re.DOTALL)
_ANY_SIZE = sprite_limit(
    Variant("", "", 1, Settings(max_size=(limits.MAX_PAGE_SIDE, limits.MAX_PAGE_SIDE)))
)
_MAX_TRIES = 200_000  # positions at which to look for frames in a sheet


class _Art(NamedTuple):
    path: str
    size: tuple[int, int]
    frames: list[object]  # equal where the pixels are
    pictures: list[Pixels]  # trimmed


def is_aseprite(path: str) -> bool:
    return extension_of(path) in _ASEPRITE


def stem_of(path: str) -> str:
    return composed(path.rpartition(".")[0])


def superseded(root: str, paths: Sequence[str]) -> dict[str, Omission]:
    """The files to leave out because another file of the same name is used."""
    named: dict[str, list[str]] = defaultdict(list)
    for path in sorted(paths, key=lambda path: (_RANKS.get(extension_of(path), 1), path)):
        named[stem_of(path)].append(path)
    left_out: dict[str, Omission] = {}
    sequences: dict[str, list[str]] = defaultdict(list)
    for stem, same_name in named.items():
        if same_name[1:]:
            left_out.update(_among_same_name(root, same_name))
        if numbered := _NUMBERED.fullmatch(stem):
            kept = (path for path in same_name if path not in left_out and not is_aseprite(path))
            sequences[numbered[1]] += kept
    for stem, sequence in sequences.items():
        for path in named.get(stem, ()) if sequence else ():
            if path not in left_out and extension_of(path) in _ANIMATABLE:
                left_out.update(_among_frames(root, path, sorted(sequence, key=natural)))
    return left_out


def is_export_of(root: str, sheet: str, source: str) -> bool:
    """Whether a sheet holds nothing but frames of the source."""
    page, frames = _read(root, sheet), _read(root, source)
    return bool(page and frames and _holds_only(page, frames))


def _among_same_name(root: str, paths: list[str]) -> Iterator[tuple[str, Omission]]:
    """A still `hero` and the frames `hero_0000` and so on do not clash, so one of each may stay."""
    read = {path: _read(root, path) for path in paths}
    readable = [art for art in read.values() if art]
    stills = [art for art in readable if not art.frames[1:]]
    animated = [art for art in readable if art.frames[1:]]
    sheet = stills[0] if stills and not is_aseprite(stills[0].path) else None
    for source in reversed(animated):
        if sheet and sheet.size != source.size and _holds_only(sheet, source):
            yield sheet.path, replaced_by(source.path)
            yield from _all_but(source, animated)
            yield from _all_but(source, stills[1:])
            break
    else:
        for candidates in filter(None, (stills, animated)):
            same = (a for a in candidates if is_aseprite(a.path) and _is_same(a, candidates[0]))
            yield from _all_but(next(same, candidates[0]), candidates)
    # A broken export is kept, so that the bake reports it. A broken source yields to any export.
    if readable and not is_aseprite(readable[0].path):
        for path in (path for path in paths if is_aseprite(path) and not read[path]):
            detail = f"(cannot be baked, so {readable[0].path} is used)"
            yield path, Omission(Reason.DIFFERS, detail)


def _all_but(kept: _Art, candidates: list[_Art]) -> Iterator[tuple[str, Omission]]:
    for art in candidates:
        if art is not kept:
            reason = Reason.SAME if _is_same(art, kept) else Reason.DIFFERS
            yield art.path, replaced_by(kept.path, reason)


def _among_frames(root: str, path: str, sequence: list[str]) -> Iterator[tuple[str, Omission]]:
    """Numbered files are an animation's export if they match its frames in count or in name."""
    source = _read(root, path)
    if not source or not source.frames[1:]:
        return
    names = {indexed(stem_of(path), number) for number in range(len(source.frames))}
    if len(sequence) != len(source.frames) and names.isdisjoint(map(stem_of, sequence)):
        return
    files = [_read(root, file) for file in sequence]
    if all(f and f.size == source.size and set(f.frames) <= set(source.frames) for f in files):
        yield from ((file, replaced_by(path)) for file in sequence)
    elif len(sequence) >= len(source.frames):  # With fewer, the bake reports the name clash.
        first, last = sequence[0], posixpath.basename(sequence[-1])
        yield path, Omission(Reason.DIFFERS, f"({first} to {last} are used instead)")


def _read(root: str, path: str) -> _Art | None:
    data = read_start(joined(root, path), limits.MAX_SOURCE_BYTES)
    try:
        decoded = decode(data, ReadOptions(), _ANY_SIZE)
    except BadArtError:
        return None
    info = decoded.infos[0]
    frames: list[object] = [(cut.box, cut.picture) for cut in info.frames]
    visible = dict.fromkeys(cut.picture for cut in info.frames if not is_blank(cut))
    pictures = [decoded.pictures[key] for key in visible]
    return _Art(path, (info.width, info.height), frames, pictures)


def _is_same(one: _Art, other: _Art) -> bool:
    return (one.size, one.frames) == (other.size, other.frames)


def _holds_only(sheet: _Art, source: _Art) -> bool:
    """Erases each frame wherever it is found, so padding, trimming and order do not matter."""
    if not sheet.pictures:
        return False
    width, data = sheet.pictures[0]
    page, stride, tries = bytearray(data), 4 * width, count()
    for across, pixels in sorted(source.pictures, key=lambda picture: -len(picture[1])):
        rows = [pixels[at : at + 4 * across] for at in range(0, len(pixels), 4 * across)]
        start = page.find(rows[0])
        while start >= 0 and next(tries) < _MAX_TRIES:
            places = range(start, start + len(rows) * stride, stride)
            fits = start % 4 == 0 and start % stride + 4 * across <= stride
            if fits and all(map(page.startswith, rows, places)):
                for at in places:
                    page[at : at + 4 * across] = bytes(4 * across)
            start = page.find(rows[0], start + 1)
    return page.count(0) == len(page)
