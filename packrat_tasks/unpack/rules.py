"""The `sprite` rules and `animations` that carry over what a PNG file cannot hold."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.config.settings import RULE
from packrat_tasks.config.values import WrongValueError
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedFrame
from packrat_tasks.model.art import DEFAULT_DURATION
from packrat_tasks.unpack.animations import Tables
from packrat_tasks.unpack.naming import PNG, ending_of

_MOST_CORNERS = 255


def rules_for(
    atlas: str,
    frames: Sequence[ParsedFrame],
    names: Sequence[str],
    animations: Tables,
    has_extensions: bool,
) -> tuple[str, list[Problem]]:
    """TOML with a rule for each set of values, and warnings for values that no rule accepts."""
    matches: dict[str, list[str]] = defaultdict(list)
    warnings = []
    for frame, name in zip(frames, names, strict=True):
        lines = ""
        for line, allowed in _lines(frame):
            if allowed:
                lines += f"{line}\n"
            else:
                cause = f"the frame {quoted(frame.name)} has `{line}`, which no rule can set"
                warnings.append(
                    Problem(
                        str(frame.field.file),
                        cause,
                        "Set a valid value yourself, if the game needs one",
                    )
                )
        if lines:
            matches[lines].append(_globs(name, has_extensions))
    key = _key(atlas)
    rules = (
        f"[[atlas.{key}.sprite]]\nmatch = [\n{''.join(globs)}]\n{lines}"
        for lines, globs in matches.items()
    )
    tables = (
        f"[atlas.{key}.animations.{_key(name)}]\n"
        + "".join(f"{setting} = {_string(value)}\n" for setting, value in table.items())
        for name, table in animations.items()
    )
    return "\n".join([*rules, *tables]), warnings


def rename_for(frames: Sequence[ParsedFrame], names: Sequence[str]) -> str | None:
    """The `rename` that, with `keep_extension`, restores names that ended other than in .png."""
    groups: dict[str, list[str]] = defaultdict(list)
    for frame, name in zip(frames, names, strict=True):
        groups[ending_of(frame.name)].append(name)
    pairs = [
        [rf"^({'|'.join(map(re.escape, own)) if len(groups) > 1 else '.*'})\.png$", rf"\1{ending}"]
        for ending, own in groups.items()
        if ending != PNG
    ]
    return _string(pairs) if pairs else None


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _string(name)


def _lines(frame: ParsedFrame) -> Iterator[tuple[str, bool]]:
    """Each line of the frame's rule, and whether the config would accept it."""
    if frame.pivot:
        x, y = frame.pivot
        yield f"pivot = [{x:z.15g}, {y:z.15g}]", _is_valid("pivot", frame.pivot)
    if frame.borders:
        (left, top, right, bottom), (width, height) = frame.borders, frame.size
        has_centre = left + right < width and top + bottom < height
        is_valid = has_centre and _is_valid("nine_slice", frame.borders)
        yield f"nine_slice = {list(frame.borders)}", is_valid
    if frame.duration not in (None, DEFAULT_DURATION):
        yield f"duration = {frame.duration}", _is_valid("duration", frame.duration)
    if frame.mesh:
        corners = len({corner for triangle in frame.mesh for corner in triangle})
        yield f"mesh = {min(max(corners, 3), _MOST_CORNERS)}", True
    if frame.has_index:
        yield 'numbered = "suffix"', True


def _is_valid(key: str, value: object) -> bool:
    try:
        RULE[key].read(value)
    except WrongValueError:
        return False
    return True


def _globs(name: str, has_extensions: bool) -> str:
    """A frame's line in `match`. It also fits `keep_extension` if any name had an extension."""
    glob = name.replace("[", "[[*]")  # Globs have no escapes, but no file name contains `*`.
    spellings = [glob, glob + PNG] if has_extensions else [glob]
    return f"  {', '.join(map(_string, spellings))},\n"


def _string(value: object) -> str:
    """As TOML, which unlike JSON must escape DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
