"""An atlas's art split in two: its geometry, which a repaint leaves alone, and its pictures.

Both are cached for a batch of sources at a time, so that a repaint reads only one batch.
"""

import json
from itertools import chain, count
from typing import NamedTuple

from packrat_tasks.cache.keys import digest, digest_of_texts
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.read.reader import Reader
from packrat_tasks.sources.read.trimming import blank_picture

_BATCH_SOURCES = 64


class Outline(NamedTuple):
    geometry: str  # a hash of all but the colours: boxes, masks, which frames are alike or blank
    frames: list[str]  # each one's picture
    owners: dict[str, int]  # the number of a source that has each picture, in order of appearance


class _Batch(NamedTuple):
    geometry: str
    frames: list[str]
    owners: list[int]  # the number of each frame's source


def outline_of(reader: Reader, context: str, cache: Cache) -> Outline | None:
    """None if a source is bad. `context` is a hash of the settings and all the sources' names."""
    sources, keys = reader.sources, {}
    for start in range(0, len(sources), _BATCH_SOURCES):
        contents = "".join(reader.contents[start : start + _BATCH_SOURCES])
        key = "outline/" + digest(f"{context} {start} {contents}".encode())
        keys[key] = range(start, min(start + _BATCH_SOURCES, len(sources)))
    known = {
        key: _Batch(*fields)
        for key, fields in cache.get_shared(f"outline {reader.title}", keys).items()
    }
    missing = {key: numbers for key, numbers in keys.items() if key not in known}
    wanted = list(chain(*missing.values()))
    if (read := reader.read_alone([sources[number] for number in wanted])) is None:
        return None
    parts = dict(zip(wanted, read, strict=True))
    for key, numbers in missing.items():
        known[key] = _batch(numbers, parts)
        cache.put_json(key, known[key])
    return _joined([known[key] for key in keys])


def _batch(numbers: range, parts: dict[int, list[SourceInfo]]) -> _Batch:
    geometry, frames, owners = [], [], []
    for number in numbers:
        for part in parts[number]:
            boxes = [
                (frame.box, frame.duration, frame.mask, frame.is_solid) for frame in part.frames
            ]
            geometry.append((number, boxes, part._replace(frames=())))
            frames += [frame.picture for frame in part.frames]
            owners += [number] * len(boxes)
    return _Batch(digest(json.dumps(geometry).encode()), frames, owners)


def _joined(batches: list[_Batch]) -> Outline:
    frames = list(chain.from_iterable(batch.frames for batch in batches))
    owners = dict(zip(frames, chain.from_iterable(batch.owners for batch in batches), strict=True))
    blank = []
    if blank_picture() in "".join(owners):
        blank = [number for number, each in enumerate(owners) if each.startswith(blank_picture())]
    alike = None
    if len(owners) < len(frames):
        alike = list(map(dict(zip(owners, count())).__getitem__, frames))
    geometry = digest_of_texts([batch.geometry for batch in batches], [json.dumps((blank, alike))])
    return Outline(geometry, frames, owners)
