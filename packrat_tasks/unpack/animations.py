"""An atlas's animations, in the terms of the `animations` setting and of the unpacked files."""

from collections.abc import Iterator, Sequence
from itertools import count

from packrat_tasks.base.errors import BadArtError, Problem
from packrat_tasks.config.settings import INHERITED
from packrat_tasks.config.values import WrongValueError
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedAnimation, ParsedFrame, ParsedPage, frames_of
from packrat_tasks.model.art import DEFAULT_DURATION, Source
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.source_info import SourceInfo, TrimmedFrame
from packrat_tasks.model.tags import Tag, tag_paths
from packrat_tasks.sources.frames.playback import Playback
from packrat_tasks.sources.frames.sequences import find_sequences

Tables = dict[str, dict[str, object]]
"""The keys of each animation's table, by its name."""

_STILL = SourceInfo(1, 1, (TrimmedFrame(Rect(0, 0, 1, 1), "", None),))
_LIST_IT = "List it under `animations` yourself"


def tables_for(
    atlas: str,
    pages: Sequence[ParsedPage],
    names: Sequence[str],
    listed: Sequence[ParsedAnimation] | None,
) -> tuple[Tables, list[ParsedFrame], list[Problem]]:
    """The tables, the frames with the durations that only animations gave them, and warnings."""
    frames, tables, warnings = frames_of(pages), Tables(), list[Problem]()
    by_name = {frame.name: at for at, frame in enumerate(frames)}
    found = [(each, [by_name.get(n, -1) for n in each.frames]) for each in listed or ()]
    start = 0
    for page in pages:
        for tag, path in zip(page.tags, tag_paths(page.tags), strict=True):
            name = path if page.sheet in ("", path) else f"{page.sheet}/{path}"
            each = ParsedAnimation(name, page.field, (), tag.direction, tag.repeat)
            found.append((each, list(range(start + tag.first, start + tag.last + 1))))
        warnings += _nested_tags(page)
        start += len(page.frames)
    taken = {each.name for each, _ in found}
    for each, positions in found:
        if each.name in tables:
            name = next(free for n in count(2) if (free := f"{each.name}_{n}") not in taken)
            cause = f"the animation {quoted(each.name)} became {quoted(name)}, as its name is taken"
            warnings.append(Problem(str(each.field.file), cause, "Give it a name of its own"))
            taken.add(name)
            each = each._replace(name=name)
        if obstacle := _obstacle(each, positions):
            cause = f"the animation {quoted(each.name)} is left out, as {obstacle}"
            warnings.append(Problem(str(each.field.file), cause, _LIST_IT))
        elif positions:
            tables[each.name] = _table(each, [names[at] for at in positions])
            for at, duration in zip(positions, each.durations, strict=False):
                frames[at] = frames[at]._replace(duration=frames[at].duration or duration)
            if each.durations == tuple(frames[at].duration or DEFAULT_DURATION for at in positions):
                del tables[each.name]["duration"]
    if found or listed is not None:  # Numbered files must not add animations that were not there.
        stills = {Source(name, name, ""): _STILL for name in names}
        for stem in find_sequences(stills, atlas, "animate", keep_extension=False):
            tables.setdefault(stem, {"frames": []})
    return tables, frames, warnings


def _table(animation: ParsedAnimation, files: list[str]) -> dict[str, object]:
    table: dict[str, object] = {"frames": files}
    if animation.direction != "forward":
        table["direction"] = animation.direction
    if animation.repeat:
        table["repeat"] = animation.repeat
    if times := animation.durations:
        table["duration"] = list(times) if len(set(times)) > 1 else times[0]
    return table


def _obstacle(animation: ParsedAnimation, positions: list[int]) -> str | None:
    if -1 in positions:
        return f"its frame {quoted(animation.frames[positions.index(-1)])} is not in this atlas"
    try:
        INHERITED["animations"].read({animation.name: _table(animation, ["a"] * len(positions))})
    except WrongValueError:
        return "no setting can hold its name, repeats or durations"
    return None


def _nested_tags(page: ParsedPage) -> Iterator[Problem]:
    """In Aseprite a tag plays those inside it their own way, while listed animations never do."""
    tags: list[Tag] = sorted(page.tags, key=lambda tag: (tag.first, -tag.last))
    try:
        together, alone = Playback().cycles(tags), Playback()
        changed = [t for t, c in zip(tags, together, strict=True) if [c] != alone.cycles([t])]
    except BadArtError:
        changed = tags
    for tag in changed:
        cause = f"the tag {quoted(tag.name)} will not follow the repeats of the tags inside it"
        yield Problem(str(page.field.file), cause, "List its frames as they should play")
