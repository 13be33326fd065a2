"""The frames that Aseprite plays for each tag, including the tags nested inside it.

A tag plays in *passes*, and a pass is a list of *steps*. A step is either a frame, or an inner tag
with all of its own passes. Inner tags that overlap play one after the other, and each is mirrored
on a pass to the left. A ping-pong changes direction after each pass, and does not repeat the step
at which it turns.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.limits import MAX_PLAYED_FRAMES
from packrat_tasks.model.tags import Tag

_Steps = list[list[int]]
_Passes = tuple[_Steps, _Steps]  # one pass in a tag's own direction, and one against it


class Playback:
    """Works out the tags of an atlas's files, and counts all their frames against one limit."""

    def __init__(self) -> None:
        self._remaining = MAX_PLAYED_FRAMES

    def cycles(self, tags: Sequence[Tag]) -> list[tuple[list[int], int]]:
        """For each tag, the frames of one cycle and how often it plays. Raises BadArtError.

        The tags must be in Aseprite's order: by first frame, and outer tags first.
        """
        nestable, passes = _nestable(tags), dict[int, _Passes]()
        cycles = []
        for number in reversed(range(len(tags))):
            tag = tags[number]
            inner = [(tags[n], passes[n]) for n in _directly_inside(number, tag, nestable)]
            right, left = (self._pass(tag, inner, leftwards) for leftwards in (False, True))
            passes[number] = (left, right) if tag.is_reversed else (right, left)
            cycles.append(self._cycle(tag, passes[number]))
            self._remaining -= len(cycles[-1][0])
        return cycles[::-1]

    def _cycle(self, tag: Tag, passes: _Passes) -> tuple[list[int], int]:
        forward, back = passes
        if not tag.is_pingpong or tag.first == tag.last:
            return self._frames(tag, forward), tag.repeat
        if tag.repeat:
            return self._frames(tag, _all_steps(tag, forward, back)), 1
        return self._frames(tag, forward + (back[1:-1] if back[1:] else back)), 0

    def _pass(self, tag: Tag, inner: list[tuple[Tag, _Passes]], leftwards: bool) -> _Steps:
        direction = -1 if leftwards else 1
        steps: _Steps = []
        reached = tag.first
        taken = 0
        for child, passes in inner:
            steps += ([frame] for frame in range(reached, child.first))
            frames = self._frames(tag, _all_steps(child, *passes[::direction]), taken)[::direction]
            # A tag that just plays its frames in order must not be skipped whole at a turn.
            is_plain = frames == list(range(child.first, child.last + 1))
            steps += ([frame] for frame in frames) if is_plain else [frames[::direction]]
            reached, taken = child.last + 1, taken + len(frames)
        steps += ([frame] for frame in range(reached, tag.last + 1))
        return steps[::direction]

    def _frames(self, tag: Tag, steps: Iterable[list[int]], taken: int = 0) -> list[int]:
        frames: list[int] = []
        for step in steps:
            frames += step
            if taken + len(frames) > self._remaining:
                cause = f"with its repeats written out, the tag `{tag.name}` takes the atlas over "
                cause += f"the limit of {MAX_PLAYED_FRAMES:,} frames played"
                raise BadArtError(cause, "Give it or the tags inside it fewer repeats")
        return frames


def _all_steps(tag: Tag, forward: _Steps, back: _Steps) -> Iterator[list[int]]:
    """Inside another tag, an endless tag plays once, or once each way if it is a ping-pong."""
    if not tag.is_pingpong:
        return chain.from_iterable([forward] * (tag.repeat or 1))
    later = (forward[1:] or forward, back[1:] or back)
    return chain(forward, *(later[n % 2] for n in range(1, tag.repeat or 2)))


def _nestable(tags: Sequence[Tag]) -> list[tuple[int, int, int]]:
    """The tags that can be a step of another, sorted.

    `open` and `close` over the same frames are two animations, and neither is inside the other.
    So of two tags over the same frames, the later is inside the first only if it repeats them.
    """
    spans = [(tag.first, -tag.last) for tag in tags]
    counts = Counter(spans)
    return [
        (*span, n)
        for n, span in enumerate(spans)
        if n == 0 or span != spans[n - 1] or (tags[n].repeat > 1 and counts[span] == 2)
    ]


def _directly_inside(number: int, tag: Tag, nestable: list[tuple[int, int, int]]) -> Iterator[int]:
    """The indices of the tags nested directly in this one. One that extends past it is ignored."""
    reached = -1
    for frame in range(tag.first, tag.last + 1):
        at = bisect_right(nestable, (frame, -tag.last, number))
        if at < len(nestable) and nestable[at][0] == frame and -nestable[at][1] > reached:
            reached = -nestable[at][1]
            yield nestable[at][2]
