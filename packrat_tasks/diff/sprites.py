"""How the frames and animations of two versions of an atlas differ."""

from collections.abc import Collection, Iterator, Mapping

from packrat_tasks.base.names import natural
from packrat_tasks.diff.atlas import AtlasVersion
from packrat_tasks.diff.pictures import pixels_differ
from packrat_tasks.diff.records import AnimationChange, Change, Playback, SpriteChange, Step
from packrat_tasks.diff.renames import Moves, find_renames
from packrat_tasks.model.art import Animation, Frame

_Steps = list[tuple[Frame, int]]  # each with its duration


class Comparison:
    """Either version is None if the atlas did not exist then."""

    def __init__(
        self, atlas: str, old: AtlasVersion | None, new: AtlasVersion | None, moves: Moves
    ) -> None:
        self._atlas, self._old, self._new = atlas, old, new
        self._was = find_renames(old, new, moves) if old and new else {}
        self._now = {before: after for after, before in self._was.items()}
        # Frames go by their new names from here on.
        self._before = {self._name(frame): frame for frame in (old.frames if old else ())}
        self._after = {frame.full_name: frame for frame in (new.frames if new else ())}
        self._animations = list(self._paired_animations())
        retimed = {name for pair in self._animations for name in self._retimed(*pair)}
        found = (self._sprite(name, retimed) for name in self._before | self._after)
        self.sprites = sorted(filter(None, found), key=lambda sprite: natural(sprite.name))

    def animations(self) -> Iterator[AnimationChange]:
        changed = {sprite.name for sprite in self.sprites}
        for before, after in self._animations:
            if not changed.isdisjoint(self._names(before, after)) and (last := after or before):
                was = before.name if before and before.name != last.name else None
                old, new = _playback(self._old, before), _playback(self._new, after)
                yield AnimationChange(self._atlas, last.name, was, old, new)

    def _name(self, old_frame: Frame) -> str:
        return self._now.get(name := old_frame.full_name, name)

    def _names(self, before: Animation | None, after: Animation | None) -> list[str]:
        names = [self._name(frame) for frame, _ in _steps(self._old, before)]
        return names + [frame.full_name for frame, _ in _steps(self._new, after)]

    def _sprite(self, name: str, retimed: Collection[str]) -> SpriteChange | None:
        old, new, before, after = (
            self._old,
            self._new,
            self._before.get(name),
            self._after.get(name),
        )
        changes: list[Change] = ["added" if after else "removed"]
        if old and new and before and after:
            tests: Mapping[Change, bool] = {
                "renamed": name in self._was,
                "pixels": pixels_differ(old, before, new, after),
                "size": (before.width, before.height) != (after.width, after.height),
                "timing": before.duration != after.duration or name in retimed,
                "pivot": _pivots(old, before) != _pivots(new, after),
                "slices": _slices(old, before) != _slices(new, after),
            }
            if not (changes := [change for change, holds in tests.items() if holds]):
                return None
        return SpriteChange(
            self._atlas,
            name,
            self._was.get(name),
            changes,
            old.version_of(before) if old and before else None,
            new.version_of(after) if new and after else None,
        )

    def _paired_animations(self) -> Iterator[tuple[Animation | None, Animation | None]]:
        """By name, or else by a frame that they share."""
        old, new = (
            {animation.name: animation for animation in (side.animations if side else ())}
            for side in (self._old, self._new)
        )
        lost = [animation for name, animation in old.items() if name not in new]
        holders = {name: each.name for each in lost for name in self._names(each, None)}
        for name, after in new.items():
            names = (name, *(holders.get(frame) for frame in self._names(None, after)))
            yield next((old.pop(each) for each in names if each in old), None), after
        yield from ((before, None) for before in old.values())

    def _retimed(self, before: Animation | None, after: Animation | None) -> list[str]:
        """The frames of an animation that changed in a way that its frames do not explain."""
        names = self._names(before, after)
        kept = {name for name in names if name in self._before and name in self._after}
        if not (before and after):
            return names if kept.issuperset(names) and kept.isdisjoint(self._was) else []

        def played(name: str, frame: Frame, duration: int) -> tuple[str, int | None]:
            return name, None if duration == frame.duration else duration

        old = [played(self._name(f), f, time) for f, time in _steps(self._old, before)]
        new = [played(f.full_name, f, time) for f, time in _steps(self._new, after)]
        old, new = ([step for step in steps if step[0] in kept] for steps in (old, new))
        is_renamed = before.name != after.name and kept.isdisjoint(self._was)
        if (
            is_renamed
            or before.repeat != after.repeat
            or [n for n, _ in old] != [n for n, _ in new]
        ):
            return list(kept)
        return [one[0] for one, other in zip(old, new, strict=True) if one != other]


def _steps(atlas: AtlasVersion | None, animation: Animation | None) -> _Steps:
    if not (atlas and animation):
        return []
    frames = [atlas.frames[at] for at in animation.frames]
    return list(zip(frames, animation.durations or [f.duration for f in frames], strict=True))


def _playback(atlas: AtlasVersion | None, animation: Animation | None) -> Playback | None:
    if not (atlas and animation):
        return None
    steps = [Step(atlas.version_of(frame), time) for frame, time in _steps(atlas, animation)]
    return Playback(steps, animation.repeat)


def _pivots(atlas: AtlasVersion, frame: Frame) -> object:
    return frame.pivot, [item.pivot for item in atlas.slices(frame) if item.pivot]


def _slices(atlas: AtlasVersion, frame: Frame) -> object:
    """A nine-slice whose borders stay is unchanged, even if the frame grows."""
    borders = frame.centre and frame.centre.margins(frame.width, frame.height)
    content = frame.patch.content if frame.patch else (None, None)
    return borders, content, [item._replace(pivot=None) for item in atlas.slices(frame)]
