"""The `repeat` rule: how often a source's animations play."""

from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.rules.narrowing import matching_tags


def with_repeats(info: SourceInfo, repeats: list[tuple[tuple[str, ...], int]]) -> SourceInfo:
    """Each count replaces the file's own, for the tags that its globs match, or for all."""
    for globs, count in repeats:
        if not globs:
            info = info._replace(repeat=count)
        if markup := info.markup:
            tags = list(markup.tags)
            for at in matching_tags(globs, markup) if globs else range(len(tags)):
                tags[at] = tags[at]._replace(repeat=count)
            info = info._replace(markup=markup._replace(tags=tuple(tags)))
    return info
