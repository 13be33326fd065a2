"""An atlas's animations, in the terms of the `animations` setting and of the unpacked files."""

from collections.abc import Iterator, Sequence
from itertools import count

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.names import natural
from packrat_tasks.config.settings import INHERITED
from packrat_tasks.config.values import WrongValueError
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedAnimation, ParsedFrame, ParsedPage, frames_of
from packrat_tasks.model.art import DEFAULT_DURATION, Source
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.source_info import SourceInfo, TrimmedFrame
from packrat_tasks.model.tags import tag_paths
from packrat_tasks.sources.frames.playback import Playback
from packrat_tasks.sources.frames.sequences import find_sequences
from packrat_tasks.unpack.naming import stem_of

Tables = dict[str, dict[str, object]]
"""The keys of each animation's table, by its name."""

_STILL = SourceInfo(1, 1, (TrimmedFrame(Rect(0, 0, 1, 1), "", None),))
_UNPACK_THEIRS = "Unpack the atlas that holds the frames"


def tables_for(
    atlas: str,
    pages: Sequence[ParsedPage],
    names: Sequence[str],
    listed: Sequence[ParsedAnimation] | None,
) -> tuple[Tables, list[ParsedFrame], list[Problem]]:
    """The tables, the frames with the durations that only animations gave them, and warnings."""
    frames, tables, warnings = frames_of(pages), Tables(), list[Problem]()
    by_name = {frame.name: at for at, frame in enumerate(frames)}
    found = [(each, [by_name.get(n) for n in each.frames]) for each in _joined(listed or ())]
    found += _tagged(pages)
    taken = {each.name for each, _ in found}

    def warn(each: ParsedAnimation, cause: str, fix: str) -> None:
        cause = f"the animation {quoted(each.name)} {cause}"
        warnings.append(Problem(str(each.field.file), cause, fix))

    for each, positions in found:
        if set(positions) <= {None}:
            if positions:
                warn(each, "is left out, as none of its frames is in this atlas", _UNPACK_THEIRS)
            continue
        if (name := each.name) in tables or not name:
            stem = name or atlas
            name = next(free for n in count(2) if (free := f"{stem}_{n}") not in taken)
            why = "its name is taken" if each.name else "it has no name"
            warn(each, f"became {quoted(name)}, as {why}", "Give it a name of its own")
            taken.add(name)
        files = [
            stem_of(each.frames[n]) if at is None else names[at] for n, at in enumerate(positions)
        ]
        table = tables[name] = _table(each, files)
        if None in positions:
            cause = (
                f"needs {quoted(each.frames[positions.index(None)])}, which is not in this atlas"
            )
            warn(each, cause, f"{_UNPACK_THEIRS} into the same folder")
        elif not _is_valid(table):
            warn(each, "has repeats or durations that a bake refuses", "Correct them in its table")
        elif each.durations:
            own = [at for at in positions if at is not None]
            for at, duration in zip(own, each.durations, strict=False):
                frames[at] = frames[at]._replace(duration=frames[at].duration or duration)
            if each.durations == tuple(frames[at].duration or DEFAULT_DURATION for at in own):
                del table["duration"]
    if found or listed is not None:  # Numbered files must not add animations that were not there.
        stills = {Source(name, name, ""): _STILL for name in names}
        for run in find_sequences(stills, atlas, "animate", keep_extension=False):
            tables.setdefault(run, {"frames": []})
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


def _is_valid(table: dict[str, object]) -> bool:
    try:
        INHERITED["animations"].read({"any": table})
    except WrongValueError:
        return False
    return True


def _joined(listed: Sequence[ParsedAnimation]) -> list[ParsedAnimation]:
    """Linked descriptors may each list an animation whole, or their own part of a numbered run."""
    found: list[ParsedAnimation] = []
    places: dict[str, int] = {}
    for each in listed:
        at = places.setdefault(each.name, len(found))
        first = found[at] if at < len(found) and found[at].field.file != each.field.file else None
        if first and set(first.frames).isdisjoint(each.frames):
            frames = tuple(sorted(first.frames + each.frames, key=natural))
            found[at] = first._replace(frames=frames, durations=())
        elif not first or first[2:] != each[2:]:
            found.append(each)
    return found


def _tagged(pages: Sequence[ParsedPage]) -> Iterator[tuple[ParsedAnimation, list[int | None]]]:
    """Each tag with the positions of its frames. One that inner tags change is written out."""
    start, together, alone = 0, Playback(), Playback()
    for page in pages:
        tags = sorted(page.tags, key=lambda tag: (tag.first, -tag.last))
        try:
            cycles = together.cycles(tags)
            plain = [alone.cycles([tag])[0] for tag in tags]
        except BadArtError as error:
            raise PackratError([error.problem(str(page.field.file))]) from None
        for tag, path, cycle, own in zip(tags, tag_paths(tags), cycles, plain, strict=True):
            name = path if page.sheet in ("", path) else f"{page.sheet}/{path}"
            each = ParsedAnimation(name, page.field, (), tag.direction, tag.repeat)
            numbers = list(range(tag.first, tag.last + 1))
            if cycle != own:
                numbers, repeat = cycle
                each = each._replace(direction="forward", repeat=repeat)
            yield each, [start + number for number in numbers]
        start += len(page.frames)
