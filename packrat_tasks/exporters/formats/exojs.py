"""Aseprite's JSON, restricted to what ExoJS can play.

ExoJS makes clips only of tags, and keeps a sprite's size from one frame to the next, so it
stretches frames that were trimmed to different sizes.
"""

from collections import Counter
from collections.abc import Iterator

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed
from packrat_tasks.exporters.base import Descriptors, no_gpu_pages
from packrat_tasks.exporters.formats import aseprite
from packrat_tasks.exporters.formats.web import url
from packrat_tasks.exporters.refusals import own_durations
from packrat_tasks.model.art import FrameSet, Sheet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.model.tags import tag_paths
from packrat_tasks.outputs.paths import EditionPaths


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    playable = atlas._replace(sheets=tuple(map(_playable, atlas.sheets)))
    return aseprite.export(playable, choice, paths, url)


def _playable(sheet: Sheet) -> Sheet:
    """Give the sheet at least one tag, and prefix tags that share a name with their outer tags."""
    if sheet.markup is None:
        return sheet
    named = zip(sheet.markup.tags, tag_paths(sheet.markup.tags), strict=True)
    tags = tuple(t if path == composed(t.name) else t._replace(name=path) for t, path in named)
    return sheet._replace(markup=sheet.markup._replace(tags=tags or (aseprite.whole_tag(sheet),)))


def _playback_problems(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    for sheet in map(_playable, frame_set.sheets):
        if len({frame_set.frames[position].box[2:] for position in sheet.frames}) > 1:
            cause = f"the files of `{sheet.name}` differ in size, so ExoJS would stretch them"
            yield Problem(sheet.source, cause, 'Give them one size, or set numbered = "off"')
        names = Counter(tag.name for tag in (sheet.markup.tags if sheet.markup else ()))
        for name in sorted(name for name, count in names.items() if count > 1):
            cause = f"several tags are named `{name}`, and ExoJS would play only the last"
            yield Problem(sheet.source, cause, "Rename the others")


EXPORTER = aseprite.EXPORTER._replace(
    suffix=".exojs.json",
    export=export,
    options={"layout": aseprite.EXPORTER.options["layout"]},
    limits={**aseprite.EXPORTER.limits, "trim": ("shared", False)},
    errors=(_playback_problems, own_durations),
    gpu=no_gpu_pages,
)
