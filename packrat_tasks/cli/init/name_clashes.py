"""Choosing among files that would give one name, such as an Aseprite file and its export.

The export is what the game ships, so it gives way only to a source that shows the same pixels.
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
from packrat_tasks.cli.init.omissions import Omission, Why
from packrat_tasks.model import limits
from packrat_tasks.model.art import indexed
from packrat_tasks.model.settings import Settings
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.find.discovery import extension_of
from packrat_tasks.sources.read.decoding import decode
from packrat_tasks.sources.read.page_fit import room_of
from packrat_tasks.sources.read.trimming import Trimming, is_blank

_ASEPRITE = ("ase", "aseprite")
_RANKS = {"png": 0, "jpg": 2, "jpeg": 2, "jfif": 2, "gif": 3, "aseprite": 4, "ase": 5}
_ANIMATABLE = (*_ASEPRITE, "gif", "apng", "webp")
_NUMBERED = re.compile(r"(.+?)[-_ .]?[0-9]+", re.DOTALL)
_ANY_SIZE = room_of(Settings(max_size=(limits.MAX_PAGE_SIDE, limits.MAX_PAGE_SIDE)))
_MOST_TRIES = 200_000  # places at which a sheet's frames are looked for


class _Art(NamedTuple):
    path: str
    size: tuple[int, int]
    frames: list[object]  # equal where the pixels are
    pictures: list[Pixels]  # trimmed


def is_aseprite(path: str) -> bool:
    return extension_of(path) in _ASEPRITE


def stem_of(path: str) -> str:
    return composed(path.rpartition(".")[0])


def losers(root: str, paths: Sequence[str]) -> dict[str, Omission]:
    """The files that give way to others."""
    named: dict[str, list[str]] = defaultdict(list)
    for path in sorted(paths, key=lambda path: (_RANKS.get(extension_of(path), 1), path)):
        named[stem_of(path)].append(path)
    lost: dict[str, Omission] = {}
    runs: dict[str, list[str]] = defaultdict(list)
    for stem, twins in named.items():
        if twins[1:]:
            lost.update(_among_twins(root, twins))
        if numbered := _NUMBERED.fullmatch(stem):
            runs[numbered[1]] += (p for p in twins if p not in lost and not is_aseprite(p))
    for stem, run in runs.items():
        for path in named.get(stem, ()) if run else ():
            if path not in lost and extension_of(path) in _ANIMATABLE:
                lost.update(_beside_frames(root, path, sorted(run, key=natural)))
    return lost


def is_export_of(root: str, sheet: str, source: str) -> bool:
    """Whether a sheet holds nothing but frames of the source."""
    page, frames = _read(root, sheet), _read(root, source)
    return bool(page and frames and _holds_only(page, frames))


def _among_twins(root: str, paths: list[str]) -> Iterator[tuple[str, Omission]]:
    """A still `hero` and the frames `hero_0000` and so on do not clash, so one of each may stay."""
    read = {path: _read(root, path) for path in paths}
    sound = [art for art in read.values() if art]
    stills = [art for art in sound if not art.frames[1:]]
    animated = [art for art in sound if art.frames[1:]]
    sheet = stills[0] if stills and not is_aseprite(stills[0].path) else None
    for source in reversed(animated):
        if sheet and sheet.size != source.size and _holds_only(sheet, source):
            yield sheet.path, Omission(Why.SAME, f"({source.path} wins: this is its sheet)")
            yield from _giving_way(source, animated)
            yield from _giving_way(source, stills[1:])
            break
    else:
        for rivals in filter(None, (stills, animated)):
            same = (a for a in rivals if is_aseprite(a.path) and _is_same(a, rivals[0]))
            yield from _giving_way(next(same, rivals[0]), rivals)
    # A broken export stays, to be an error. A source that cannot be baked needs only an export.
    if sound and not is_aseprite(sound[0].path):
        for path in (path for path in paths if is_aseprite(path) and not read[path]):
            yield path, Omission(Why.DIFFERS, f"({sound[0].path} wins: this cannot be baked)")


def _giving_way(winner: _Art, rivals: list[_Art]) -> Iterator[tuple[str, Omission]]:
    for art in rivals:
        if art is not winner:
            why = Why.SAME if _is_same(art, winner) else Why.DIFFERS
            yield art.path, Omission(why, f"({winner.path} wins)")


def _beside_frames(root: str, path: str, run: list[str]) -> Iterator[tuple[str, Omission]]:
    """Numbered files are an animation's export if they are as many, or would take its names."""
    source = _read(root, path)
    if not source or not source.frames[1:]:
        return
    names = {indexed(stem_of(path), number) for number in range(len(source.frames))}
    if len(run) != len(source.frames) and names.isdisjoint(map(stem_of, run)):
        return
    files = [_read(root, file) for file in run]
    if all(f and f.size == source.size and set(f.frames) <= set(source.frames) for f in files):
        yield from ((file, Omission(Why.SAME, f"({path} wins)")) for file in run)
    elif len(run) >= len(source.frames):  # Fewer cannot stand for it, and the bake says so.
        first, last = run[0], posixpath.basename(run[-1])
        yield path, Omission(Why.DIFFERS, f"({first} to {last} win)")


def _read(root: str, path: str) -> _Art | None:
    data = read_start(joined(root, path), limits.MAX_SOURCE_BYTES)
    try:
        decoded = decode(data, Trimming(True, 0, False), Selection(), _ANY_SIZE)
    except BadArtError:
        return None
    info = decoded.infos[0]
    frames: list[object] = [(cut.box, cut.picture) for cut in info.cuts]
    visible = dict.fromkeys(cut.picture for cut in info.cuts if not is_blank(cut))
    pictures = [decoded.pictures[key] for key in visible]
    return _Art(path, (info.width, info.height), frames, pictures)


def _is_same(one: _Art, other: _Art) -> bool:
    return (one.size, one.frames) == (other.size, other.frames)


def _holds_only(sheet: _Art, source: _Art) -> bool:
    """Rub out each frame wherever it lies, so that any padding, trimming and order will do."""
    if not sheet.pictures:
        return False
    width, data = sheet.pictures[0]
    page, stride, tries = bytearray(data), 4 * width, count()
    for across, pixels in sorted(source.pictures, key=lambda picture: -len(picture[1])):
        rows = [pixels[at : at + 4 * across] for at in range(0, len(pixels), 4 * across)]
        start = page.find(rows[0])
        while start >= 0 and next(tries) < _MOST_TRIES:
            places = range(start, start + len(rows) * stride, stride)
            fits = start % 4 == 0 and start % stride + 4 * across <= stride
            if fits and all(map(page.startswith, rows, places)):
                for at in places:
                    page[at : at + 4 * across] = bytes(4 * across)
            start = page.find(rows[0], start + 1)
    return page.count(0) == len(page)
