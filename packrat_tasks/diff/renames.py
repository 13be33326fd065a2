"""Which of the frames that an atlas has lost are among those that it has gained."""

import posixpath
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from packrat_tasks.diff.atlas import AtlasVersion
from packrat_tasks.model.art import Frame
from packrat_tasks.sources.read.trimming import blank_picture

_LEAST_ALIKE = 0.7  # the share of visible pixels that a renamed and repainted frame keeps
_MOST_COMPARED = 1 << 28  # pixels, for the frames of one size

Moves = Callable[[], Mapping[str, str]]
"""Gives the new path of each source that git knows to have moved."""

_Key = Callable[[Frame], Hashable]


def find_renames(old: AtlasVersion, new: AtlasVersion, moves: Moves) -> dict[str, str]:
    """The former name of each renamed frame. The surest evidence is used first."""
    pairs = _Pairs(old.frames, new.frames)
    for hint in (_source_and_cel, _last_name, lambda frame: frame.number, lambda _: None):
        pairs.match(_looks_and(hint))
    pairs.match(_source_and_cel)
    if pairs.is_open:
        # A file whose other frames were renamed has moved, whether git can tell or not.
        drawn = (pair for pair in pairs.found if not pair[0].picture.startswith(blank_picture()))
        votes = Counter((before.source, after.source) for before, after in drawn)
        kept = {frame.source for frame in new.frames}
        moved = {start: end for (start, end), _ in votes.most_common()[::-1] if start not in kept}
        pairs.match(_place_in_file(old, moved | dict(moves())), _place_in_file(new, {}))
    if pairs.is_open:
        for before, after in _alike(old, new, pairs):
            pairs.add(before, after)
    return {after.full_name: before.full_name for before, after in pairs.found}


class _Pairs:
    def __init__(self, old: Sequence[Frame], new: Sequence[Frame]) -> None:
        before, after = ({frame.full_name: frame for frame in frames} for frames in (old, new))
        self.lost = {name: frame for name, frame in before.items() if name not in after}
        self.gained = {name: frame for name, frame in after.items() if name not in before}
        self.found: list[tuple[Frame, Frame]] = []

    @property
    def is_open(self) -> bool:
        return bool(self.lost and self.gained)

    def add(self, before: Frame, after: Frame) -> None:
        if before.full_name in self.lost and after.full_name in self.gained:
            self.found.append((self.lost.pop(before.full_name), self.gained.pop(after.full_name)))

    def match(self, key: _Key, key_after: _Key | None = None) -> None:
        """Pair the frames that have equal keys, in order."""
        waiting: dict[Hashable, deque[Frame]] = {}
        for frame in self.lost.values():
            waiting.setdefault(key(frame), deque()).append(frame)
        for frame in list(self.gained.values()):
            if queue := waiting.get((key_after or key)(frame)):
                self.add(queue.popleft(), frame)


def _looks_and(hint: _Key) -> _Key:
    return lambda frame: (frame.width, frame.height, frame.box, frame.picture, hint(frame))


def _source_and_cel(frame: Frame) -> Hashable:
    return frame.source, frame.cel_name


def _last_name(frame: Frame) -> str:
    return posixpath.basename(frame.full_name)


def _place_in_file(atlas: AtlasVersion, moved: Mapping[str, str]) -> _Key:
    """A frame's file, the name of its layer if the file has several, and its number there."""
    parts: dict[str, set[str]] = {}
    for frame in atlas.frames:
        parts.setdefault(frame.source, set()).add(frame.cel_name[0])

    def key(frame: Frame) -> Hashable:
        name, number = frame.cel_name
        layer = posixpath.basename(name) if len(parts[frame.source]) > 1 else ""
        return moved.get(frame.source, frame.source), layer, number

    return key


def _alike(old: AtlasVersion, new: AtlasVersion, pairs: _Pairs) -> Iterator[tuple[Frame, Frame]]:
    """Frames of one size that share most of their pixels, the closest first."""
    sizes: dict[tuple[int, int], tuple[list[Frame], list[Frame]]] = {}
    for side, frames in enumerate((pairs.lost, pairs.gained)):
        for frame in frames.values():
            sizes.setdefault((frame.width, frame.height), ([], []))[side].append(frame)
    for (width, height), (lost, gained) in sizes.items():
        if not 0 < len(lost) * len(gained) * width * height <= _MOST_COMPARED:
            continue
        import numpy as np

        afters = np.stack([np.frombuffer(new.pixels(f).tobytes(), np.uint32) for f in gained])
        scores = []
        for row, frame in enumerate(lost):
            before = np.frombuffer(old.pixels(frame).tobytes(), np.uint32)
            visible = np.count_nonzero(afters | before, axis=1)
            shares = 1 - np.count_nonzero(afters != before, axis=1) / np.maximum(visible, 1)
            scores += [(-shares[at], row, at) for at in np.flatnonzero(shares >= _LEAST_ALIKE)]
        yield from ((lost[row], gained[at]) for _, row, at in sorted(scores))
