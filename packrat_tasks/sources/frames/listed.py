"""The `animations` setting: animations that are listed frame by frame.

Each also becomes a tag, of the sheet that holds its frames in that order or else of a sheet of its
own. So it stays on one page, and formats that know only sheets play it.
"""

from collections.abc import Sequence

from packrat_tasks.base.errors import BadArtError, Problem
from packrat_tasks.base.names import natural
from packrat_tasks.model.art import Animation, Frame, FrameSet, Sheet, indexed
from packrat_tasks.model.settings import ListedAnimation
from packrat_tasks.model.tags import Markup, Tag, tag_paths
from packrat_tasks.sources.frames.playback import Playback
from packrat_tasks.sources.frames.renaming import without_extension


def with_listed(
    frame_set: FrameSet, listed: Sequence[ListedAnimation], keep_extension: bool, config: str
) -> tuple[FrameSet, list[Problem]]:
    """A listed animation replaces any other of its name."""
    positions, playback = _positions(frame_set.frames, keep_extension), Playback()
    names, problems = {each.name for each in listed}, []
    animations = [a for a in frame_set.animations if a.name not in names]
    sheets = _Sheets(frame_set, listed)
    for name, frames, direction, repeat, durations in (each for each in listed if each.frames):
        if missing := [frame for frame in frames if frame not in positions]:
            cause = f"the animation `{name}` lists `{missing[0]}`, which is no frame of its atlas"
            problems.append(Problem(config, cause, "Correct the name, or add the art"))
            continue
        own = tuple(positions[frame] for frame in frames)
        tag = Tag(name, 0, len(own) - 1, direction, repeat, {})
        try:
            ((played, count),) = playback.cycles([tag])
        except BadArtError as error:
            return frame_set, [error.problem(config)]
        if durations == tuple(frame_set.frames[at].duration for at in own):
            durations = ()
        times = tuple(durations[n] for n in played) if durations else ()
        animations.append(Animation(name, tuple(own[n] for n in played), count, times))
        sheets.add(tag, own)
    animations.sort(key=lambda animation: natural(animation.name))
    return FrameSet(frame_set.frames, tuple(animations), sheets.in_order()), problems


def _positions(frames: Sequence[Frame], keep_extension: bool) -> dict[str, int]:
    """A frame goes by its source's name, which `numbered` does not change, or else by its own."""
    found = {frame.full_name: at for at, frame in enumerate(frames)}
    for at, frame in reversed(list(enumerate(frames))):
        name, number = frame.cel_name
        found[indexed(name, number)] = at
        if keep_extension:
            found.setdefault(indexed(without_extension(name), number), at)
    return found


class _Sheets:
    def __init__(self, frame_set: FrameSet, listed: Sequence[ListedAnimation]) -> None:
        self._frames, self._listed = frame_set.frames, {each.name: each for each in listed}
        self._sheets = list(map(self._without_replaced_tags, frame_set.sheets))
        self._places = {  # of each cel: the number of its sheet, and its own in that sheet
            self._frames[position].cel: (at, number)
            for at, sheet in enumerate(self._sheets)
            for number, position in enumerate(sheet.frames)
        }
        self._own: list[Sheet] = []
        self._plain = {sheet.name for sheet in frame_set.sheets if not sheet.markup}

    def add(self, tag: Tag, positions: tuple[int, ...]) -> None:
        first = self._frames[positions[0]]
        if first.cel not in self._places and tag.name.startswith(f"{first.full_name}/"):
            self._places[first.cel] = len(self._sheets), 0
            self._sheets.append(Sheet(first.full_name, first.source, positions[:1], None))
        at, start = self._places.get(first.cel, (0, 0))
        places = (self._places.get(self._frames[position].cel) for position in positions)
        if any(place != (at, number) for number, place in enumerate(places, start)):
            self._own.append(Sheet(tag.name, first.source, positions, Markup((tag,), (), ())))
            return
        sheet = self._sheets[at]
        name = tag.name.removeprefix(f"{sheet.name}/")
        tag = tag._replace(name=name, first=start, last=start + tag.last)
        whole = Tag(sheet.name, 0, len(sheet.frames) - 1, "forward", sheet.repeat, {})
        markup = sheet.markup or Markup((whole,) if whole.last else (), (), ())
        self._sheets[at] = sheet._replace(markup=markup._replace(tags=(*markup.tags, tag)))

    def in_order(self) -> tuple[Sheet, ...]:
        """A sequence's sheet gives way to a new one of its name, unless it has got tags."""
        taken = self._plain & {sheet.name for sheet in self._own}
        kept = (s for s in self._sheets if s.name not in taken or (s.markup and s.markup.tags))
        return tuple(sorted([*kept, *self._own], key=lambda sheet: natural(sheet.name)))

    def _without_replaced_tags(self, sheet: Sheet) -> Sheet:
        if not (markup := sheet.markup):
            is_replaced = sheet.name in self._listed
            return sheet._replace(markup=Markup((), (), ())) if is_replaced else sheet
        named = zip(markup.tags, tag_paths(markup.tags), strict=True)
        tags = tuple(tag for tag, path in named if f"{sheet.name}/{path}" not in self._listed)
        return sheet._replace(markup=markup._replace(tags=tags))
