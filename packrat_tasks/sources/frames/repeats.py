"""The `repeat` rule: how often a source's animations play."""

from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.rules.narrowing import matching_tags, timeline_of


def with_repeats(info: SourceInfo, repeats: list[tuple[tuple[str, ...], int]]) -> SourceInfo:
    """Each count replaces the file's own, for the tags that its globs match, or for all."""
    for globs, count in repeats:
        if not globs:
            info = info._replace(repeat=count)
        if markup := info.markup:
            every, _, kept = timeline_of(markup, len(info.frames))
            found = {tag[:3] for tag in (matching_tags(globs, every) if globs else every)}
            tags = (
                t._replace(repeat=count) if (t.name, kept[t.first], kept[t.last]) in found else t
                for t in markup.tags
            )
            info = info._replace(markup=markup._replace(tags=tuple(tags)))
    return info
