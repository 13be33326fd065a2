"""A diff as lines for a terminal, and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from packrat_tasks.diff.records import Diff, FrameVersion, SpriteChange


def as_lines(diff: Diff) -> Iterator[str]:
    for atlas, sprites in groupby(diff.sprites, key=lambda sprite: sprite.atlas):
        yield f"{atlas}:"
        for sprite in sprites:
            said = [f"was {sprite.was}"] * bool(sprite.was) + details(sprite)
            yield f"  {verb(sprite):8}{sprite.name}" + f" ({', '.join(said)})" * bool(said)
    yield summary(diff, diff.old, diff.new)


def as_json(diff: Diff) -> str:
    changes = [
        {"atlas": sprite.atlas, "sprite": sprite.name, "change": sprite.changes, "was": sprite.was}
        for sprite in diff.sprites
    ]
    notes = {"notes": diff.notes_and_errors} if diff.notes else {}
    return json.dumps({"changes": changes, **notes}, indent=2)


def summary(diff: Diff, old: str, new: str) -> str:
    """`old` and `new` are the revisions, as the output writes names."""
    counts = Counter(map(verb, diff.sprites))
    verbs = [word for word in ("added", "removed", "renamed", "changed") if counts[word]]
    if not verbs:
        compared = " that was compared" if diff.notes else ""
        return f"No sprite{compared} changed between {old} and {new}."
    counted = ", ".join(f"{counts[word]:,} {word}" for word in verbs)
    return f"Sprites between {old} and {new}: {counted}."


def verb(sprite: SpriteChange) -> str:
    first = sprite.changes[0]
    return first if first in ("added", "removed", "renamed") else "changed"


def details(sprite: SpriteChange) -> list[str]:
    """What changed in a sprite that both revisions have."""
    before, after = sprite.before, sprite.after
    if not (before and after):
        return []
    figures = {"size": f" {_size(before)} to {_size(after)}"}
    if before.duration != after.duration:
        figures["timing"] = f" {before.duration} to {after.duration} ms"
    return [change + figures.get(change, "") for change in sprite.changes if change != "renamed"]


def _size(frame: FrameVersion) -> str:
    return f"{frame.width}x{frame.height}"
