"""An atlas's art split in two: its geometry, which a repaint leaves alone, and its pictures.

Both are cached for a batch of sources at a time, so that a repaint reads only one batch.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Source
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.read.reader import Reader
from packrat_tasks.sources.read.trimming import blank_picture

_BATCH_SOURCES = 256


class Outline(NamedTuple):
    geometry: str  # a hash of all but the pixels, and of which frames are alike or blank
    frames: list[str]  # each one's picture
    owners: dict[str, Source]  # the first source of each picture, in order of appearance


class _Batch(NamedTuple):
    geometry: str
    frames: list[str]
    owners: list[int]  # each frame's source, by its place in the batch


def outline_of(reader: Reader, context: str, cache: Cache) -> Outline | None:
    """None if a source is bad. `context` is a hash of the settings and all the sources' names."""
    sources, geometry, frames = reader.sources, [], []
    batches = [sources[at : at + _BATCH_SOURCES] for at in range(0, len(sources), _BATCH_SOURCES)]
    keys = [_key(context, number, batch) for number, batch in enumerate(batches)]
    known = {key: _Batch(*json.loads(value)) for key, value in cache.get_many(keys).items()}
    missing = {key: batch for key, batch in zip(keys, batches, strict=True) if key not in known}
    if (parts := reader.read_alone([s for batch in missing.values() for s in batch])) is None:
        return None
    for number, key in enumerate(missing):
        known[key] = _batch(parts[number * _BATCH_SOURCES : (number + 1) * _BATCH_SOURCES])
        cache.put_json(key, known[key])

    owners: dict[str, Source] = {}
    for key, batch in zip(keys, batches, strict=True):
        geometry.append(known[key].geometry)
        frames += known[key].frames
        for picture, owner in zip(known[key].frames, known[key].owners, strict=True):
            owners.setdefault(picture, batch[owner])
    numbers = {picture: number for number, picture in enumerate(owners)}
    likeness = numbers.get(blank_picture()), list(map(numbers.__getitem__, frames))
    return Outline(digest(json.dumps((geometry, likeness)).encode()), frames, owners)


def _key(context: str, number: int, batch: Sequence[Source]) -> str:
    contents = "".join([source.digest for source in batch])
    return "outline/" + digest(f"{context} {number} {contents}".encode())


def _batch(sources: list[list[SourceInfo]]) -> _Batch:
    geometry, frames, owners = [], [], []
    for number, parts in enumerate(sources):
        for part in parts:
            boxes = [(frame.box, frame.duration) for frame in part.frames]
            geometry.append((number, part.width, part.height, boxes, part[3:]))
            frames += [frame.picture for frame in part.frames]
            owners += [number] * len(boxes)
    return _Batch(digest(json.dumps(geometry).encode()), frames, owners)
