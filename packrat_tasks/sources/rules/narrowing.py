"""A rule's `tags` and `frames`: which frames of a source it reaches."""

from collections.abc import Iterable
from typing import Any

from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model.settings import FrameChoice, Narrowed, SpriteSettings
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Markup, tag_paths


def matching_tags(globs: tuple[str, ...], markup: Markup | None) -> list[int]:
    """The indices of the tags that match, by name or by path."""
    tags, matches = markup.tags if markup else (), matcher(globs).match
    named = enumerate(zip(tags, tag_paths(tags), strict=True))
    return [at for at, (tag, path) in named if matches(composed(tag.name)) or matches(path)]


def chosen_frames(choice: FrameChoice, markup: Markup | None, count: int) -> list[int]:
    """Their numbers among the source's `count`. Beside `tags`, `frames` counts within each tag."""
    spans = [] if choice.tags else [range(count)]
    if choice.tags and markup:
        tags = (markup.tags[at] for at in matching_tags(choice.tags, markup))
        spans = [range(tag.first, tag.last + 1) for tag in tags]
    return [span[n] for span in spans for n in choice.frames or range(len(span)) if n < len(span)]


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
