"""From frames' names, which can be anything, to names of sources that any disk can hold."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed, folded
from packrat_tasks.model.art import indexed
from packrat_tasks.sources.find.discovery import ART, nine_patch_names, unmarked
from packrat_tasks.unpack.fields import quoted
from packrat_tasks.unpack.records import Frame

PNG = ".png"

_LONGEST_PART = 230  # bytes, leaving room for a number and the extension
_EXTENSIONS = ART | {"avif", "psd", "svg"}
# What Windows refuses or alters, and the starts that baking would skip.
_UNFIT = re.compile(r'[<>:"|?*\0-\x1f\x7f]|^\.|^~(?=\$)|[. ]\Z')
# Wider than `windows_refuses`, which lets `com0` and `lpt0` pass: renaming them costs nothing.
_DEVICE = re.compile(r"(?i)^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|\Z))")


def source_names(frames: Sequence[Frame]) -> tuple[list[str], list[Problem]]:
    """A name for each frame, without extension, and warnings of those that had to change."""
    wanted = [_stem(composed(frame.name)) for frame in frames]
    safe = [_safe(name) for name in wanted]
    marked = nine_patch_names(set(safe))  # Baking would take their edges for markers.
    safe = [unmarked(name, "_9") if name in marked else name for name in safe]
    names = list(_distinct(list(_numbered(safe, frames))))
    warnings = [
        Problem(
            str(frame.place.file),
            f"the frame {quoted(frame.name)} became {name}{PNG}, as its own name "
            + ("is taken" if fit == own else "cannot be a source's"),
            "Rename the file, or the frame in the game",
        )
        for frame, own, fit, name in zip(frames, wanted, safe, names, strict=True)
        if name != own
    ]
    return names, warnings


def _stem(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return stem if stem and extension.lower() in _EXTENSIONS else name


def _safe(name: str) -> str:
    parts = (part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
    return "/".join(map(_safe_part, parts)) or "unnamed"


def _safe_part(part: str) -> str:
    short = part.encode(errors="replace")[:_LONGEST_PART].decode(errors="ignore")
    return _DEVICE.sub(r"\1_", _UNFIT.sub("_", short))


def _numbered(names: list[str], frames: Sequence[Frame]) -> Iterator[str]:
    """Frames with one and the same name are an animation's, so they become a numbered run."""
    totals = Counter(frame.name for frame in frames)
    seen: Counter[str] = Counter()
    for name, frame in zip(names, frames, strict=True):
        yield indexed(name, seen[frame.name]) if totals[frame.name] > 1 else name
        seen[frame.name] += 1


def _distinct(names: list[str]) -> Iterator[str]:
    """Number those that would be one file with an earlier name, or with a folder, on some disk."""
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
