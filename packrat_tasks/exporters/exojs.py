"""Aseprite sheets within what ExoJS can play.

ExoJS makes clips only of tags, and keeps a sprite's size from one frame to the next, so it
stretches frames that were trimmed to different sizes.
"""

from collections import Counter
from collections.abc import Iterator

from packrat_tasks.errors import Problem
from packrat_tasks.exporters import aseprite
from packrat_tasks.model import Cast, FormatChoice, PackedAtlas, Sheet


def export(atlas: PackedAtlas, choice: FormatChoice) -> Iterator[tuple[str, str]]:
    return aseprite.export(atlas._replace(sheets=tuple(map(_playable, atlas.sheets))), choice)


def _playable(sheet: Sheet) -> Sheet:
    if sheet.markup is None or sheet.markup.tags:
        return sheet
    return sheet._replace(markup=sheet.markup._replace(tags=(aseprite.whole_tag(sheet),)))


def _misplayed(cast: Cast, choice: FormatChoice) -> Iterator[Problem]:
    for sheet in cast.sheets:
        if len({cast.frames[position].box[2:] for position in sheet.frames}) > 1:
            cause = (
                f"the files of the run `{sheet.name}` differ in size, so ExoJS would stretch them"
            )
            yield Problem(sheet.source, cause, 'Give them one size, or set numbered = "off"')
        names = Counter(tag.name for tag in (sheet.markup.tags if sheet.markup else ()))
        for name in sorted(name for name, count in names.items() if count > 1):
            cause = f"several tags are named `{name}`, and ExoJS would play only the last"
            yield Problem(sheet.source, cause, "Rename the others")


EXPORTER = aseprite.EXPORTER._replace(
    suffix=".exojs.json",
    export=export,
    limits={**aseprite.EXPORTER.limits, "trim": ("shared", False)},
    errors=(_misplayed,),
)
