"""A rule's `tags` and `frames`: which frames of a source it reaches."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model.settings import FrameChoice, Narrowed, SpriteSettings
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Markup, Tag, Timeline, tag_paths


def timeline_of(markup: Markup | None, count: int) -> Timeline:
    """What a rule counts in, so that a frame keeps its values whichever tags are excluded."""
    if markup and markup.timeline:
        return markup.timeline
    return Timeline(markup.tags if markup else (), count, range(count))


def matching_tags(globs: tuple[str, ...], tags: Sequence[Tag]) -> list[Tag]:
    """They match by name or by path."""
    matches, named = matcher(globs).match, zip(tags, tag_paths(tags), strict=True)
    return [tag for tag, path in named if matches(composed(tag.name)) or matches(path)]


def frames_in_file(choice: FrameChoice, timeline: Timeline) -> set[int]:
    """Beside `tags`, `frames` counts within each tag."""
    spans = [range(timeline.length)]
    if choice.tags:
        spans = [range(t.first, t.last + 1) for t in matching_tags(choice.tags, timeline.tags)]
    return {span[n] for span in spans for n in choice.frames or range(len(span)) if n < len(span)}


def chosen_frames(choice: FrameChoice, markup: Markup | None, count: int) -> set[int]:
    """Their numbers among the `count` frames that are baked."""
    timeline = timeline_of(markup, count)
    places = {n: bisect_left(timeline.kept, n) for n in frames_in_file(choice, timeline)}
    return {at for n, at in places.items() if n in timeline.kept[at : at + 1]}


def values_by_frame(
    narrowed: Iterable[Narrowed], markup: Markup | None, count: int
) -> dict[int, Any]:
    """The last value that each frame is given, if any."""
    return {n: each.value for each in narrowed for n in chosen_frames(each.choice, markup, count)}


def settings_by_frame(settings: SpriteSettings, info: SourceInfo) -> list[SpriteSettings]:
    """A source's settings for each of its frames."""
    count = len(info.frames)
    if not (settings.some_pivots or settings.some_borders):
        return [settings] * count
    pivots = values_by_frame(settings.some_pivots, info.markup, count)
    borders = values_by_frame(settings.some_borders, info.markup, count)
    whole = settings._replace(some_pivots=(), some_borders=())
    return [
        whole._replace(
            pivot=pivots.get(n, whole.pivot), nine_slice=borders.get(n, whole.nine_slice)
        )
        for n in range(count)
    ]
