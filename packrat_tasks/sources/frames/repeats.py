"""The `repeat` rule: how often a source's animations play."""

from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import tag_paths


def with_repeats(info: SourceInfo, repeats: list[tuple[tuple[str, ...], int]]) -> SourceInfo:
    """Each count replaces the file's own, for the tags that its globs match, or for all."""
    for globs, count in repeats:
        if not globs:
            info = info._replace(repeat=count)
        if markup := info.markup:
            matches = matcher(globs).match
            tags = (
                tag._replace(repeat=count)
                if not globs or matches(composed(tag.name)) or matches(path)
                else tag
                for tag, path in zip(markup.tags, tag_paths(markup.tags), strict=True)
            )
            info = info._replace(markup=markup._replace(tags=tuple(tags)))
    return info
