"""Turning frames' names, which can be anything, into file names that work on every system."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed, folded
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedFrame
from packrat_tasks.model.art import indexed
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.discovery import nine_patch_names, without_nine_patch_suffix

PNG = ".png"

_LONGEST_PART = 230  # bytes, leaving room for a number and the extension
# What Windows rejects or changes, and the first characters of names that a bake would skip.
_UNSAFE = re.compile(r'[<>:"|?*\0-\x1f\x7f]|^\.|^~(?=\$)|[. ]\Z')
# Windows' device names. `com0` and `lpt0` are included, as renaming them does no harm.
_DEVICE = re.compile(r"(?i)^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|\Z))")


def source_names(frames: Sequence[ParsedFrame]) -> tuple[list[str], list[Problem]]:
    """A name for each frame, without extension, and a warning for each that had to change."""
    wanted = [stem_of(frame.name) for frame in frames]
    safe = [_safe(name) for name in wanted]
    marked = nine_patch_names(set(safe))  # A bake would read these as .9.png files.
    safe = [without_nine_patch_suffix(name, "_9") if name in marked else name for name in safe]
    names = list(_distinct(list(_numbered(safe, frames))))
    warnings = [
        Problem(
            str(frame.field.file),
            f"the frame {quoted(frame.name)} became {name}{PNG}, as its own name "
            + ("is taken" if safe_name == own else "cannot be used for a source file"),
            "Rename the file, or the frame in the game",
        )
        for frame, own, safe_name, name in zip(frames, wanted, safe, names, strict=True)
        if name != own
    ]
    return names, warnings


def stem_of(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return composed(stem if stem and extension.lower() in EXTENSIONS else name)


def ending_of(name: str) -> str:
    """The extension that `stem_of` takes off, with its dot."""
    return composed(name)[len(stem_of(name)) :]


def _safe(name: str) -> str:
    parts = (part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
    return "/".join(map(_safe_part, parts)) or "unnamed"


def _safe_part(part: str) -> str:
    short = part.encode(errors="replace")[:_LONGEST_PART].decode(errors="ignore")
    return _DEVICE.sub(r"\1_", _UNSAFE.sub("_", short))


def _numbered(names: list[str], frames: Sequence[ParsedFrame]) -> Iterator[str]:
    """Frames that share a name belong to one animation, so they are numbered in order."""
    totals = Counter(frame.name for frame in frames)
    seen: Counter[str] = Counter()
    for name, frame in zip(names, frames, strict=True):
        yield indexed(name, seen[frame.name]) if totals[frame.name] > 1 else name
        seen[frame.name] += 1


def _distinct(names: list[str]) -> Iterator[str]:
    """Add a number to a name that clashes with an earlier one or a folder, ignoring case."""
    own = set(map(folded, names))
    taken = {name[: end.start()] for name in own for end in re.finditer(r"\.png/", name)}
    numbers: dict[str, int] = {}
    for name in names:
        key, ending = folded(name), ""
        while key + ending in taken or (ending and key + ending in own):
            numbers[key] = numbers.get(key, 1) + 1
            ending = f"_{numbers[key]}"
        taken.add(key + ending)
        yield name + ending
