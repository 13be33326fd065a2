"""The diff as one HTML file. `preview/standalone/diff/` holds the page that shows this data."""

import io
from collections.abc import Iterator
from typing import BinaryIO, get_args

from PIL import Image

from packrat_tasks.cache.keys import digest
from packrat_tasks.diff.changed_pixels import Alignment, align, changed_pixels
from packrat_tasks.diff.records import (
    AnimationChange,
    AtlasChange,
    Change,
    Diff,
    FrameVersion,
    Playback,
    SpriteChange,
)
from packrat_tasks.diff.text import as_lines
from packrat_tasks.preview.events import Json
from packrat_tasks.preview.files import assets, files_in
from packrat_tasks.preview.standalone import bundle

_COLOURS = ""  # in place of a map's name


def write_page(diff: Diff, file: BinaryIO) -> None:
    files = assets() | files_in("standalone") | files_in("standalone/diff")
    file.write(bundle.opening("diff", files["index.html"].decode(), files))
    writer = _Writer(file)
    data = {
        "old": diff.old,
        "new": diff.new,
        "notes": diff.notes_and_errors,
        "atlases": [_totals(atlas) for atlas in diff.atlases],
        "sprites": [writer.sprite(sprite) for sprite in diff.sprites],
        "animations": [writer.animation(animation) for animation in diff.animations],
    }
    file.write(bundle.json_part("changes-data", data))
    file.write(bundle.closing("\n".join(_as_text(diff))))


class _Writer:
    """Writes each distinct picture once, as it is met, so that only a few are ever in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._written: set[str] = set()
        # By "before" or "after", atlas and name.
        self._frames: dict[tuple[str, str, str], Json] = {}
        self._changes: dict[tuple[str, str, str], set[Change]] = {}

    def sprite(self, sprite: SpriteChange) -> Json:
        before, after = sprite.before, sprite.after
        old, new = before and before.pixels(), after and after.pixels()
        entry: Json = _named(sprite) | {"changes": sprite.changes, "repaints": []}
        for side, frame, pixels in (("before", before, old), ("after", after, new)):
            entry[side] = frame and self._frame(side, sprite.atlas, frame, pixels)
            if frame:
                self._changes[side, sprite.atlas, frame.name] = {*sprite.changes} - {"renamed"}
        if before and after and old and new:
            alignment = align(before, after, old, new)
            entry["alignment"] = alignment.name
            entry["before"] = entry["before"] | {"at": alignment.before}
            entry["after"] = entry["after"] | {"at": alignment.after}
            if "pixels" in sprite.changes or "size" in sprite.changes:
                entry["repaints"] += self._repaint(_COLOURS, old, new, alignment)
            if "pixels" in sprite.changes:
                for name in {**before.maps, **after.maps}:
                    old, new = (f.maps[name]() if name in f.maps else None for f in (before, after))
                    entry["repaints"] += self._repaint(name, old, new, alignment)
        return entry

    def animation(self, animation: AnimationChange) -> Json:
        """Call it after `sprite` for every sprite, as that notes which frames changed."""
        before, after, atlas = animation.before, animation.after, animation.atlas
        return _named(animation) | {
            "changes": self._changes_of(animation),
            "before": before and self._playback("before", atlas, before, after),
            "after": after and self._playback("after", atlas, after, before),
        }

    def _changes_of(self, animation: AnimationChange) -> list[str]:
        before, after = animation.before, animation.after
        if not (before and after):
            return ["added" if after else "removed"]
        found: set[Change] = {"renamed"} if animation.was else set()
        for step in after.steps:
            found |= self._changes.get(("after", animation.atlas, step.frame.name), set())
        old, new = ([step.duration for step in p.steps] for p in (before, after))
        if before.repeat != after.repeat or (len(old) == len(new) and old != new):
            found.add("timing")
        kinds: list[str] = [kind for kind in get_args(Change) if kind in found and kind != "added"]
        has_other_frames = "added" in found or len(old) != len(new) or not kinds
        return kinds + ["frames"] * has_other_frames

    def _playback(self, side: str, atlas: str, playback: Playback, other: Playback | None) -> Json:
        steps = []
        for number, (frame, duration) in enumerate(playback.steps):
            differs = other is not None and (
                number >= len(other.steps)
                or duration != other.steps[number].duration
                or bool(self._changes.get((side, atlas, frame.name)))
            )
            steps.append(
                self._frame(side, atlas, frame) | {"duration": duration, "differs": differs}
            )
        return {"steps": steps, "repeat": playback.repeat}

    def _frame(
        self, side: str, atlas: str, frame: FrameVersion, pixels: Image.Image | None = None
    ) -> Json:
        key = side, atlas, frame.name
        if key not in self._frames:
            self._frames[key] = {
                "source": frame.source,
                "size": (frame.width, frame.height),
                "duration": frame.duration,
                "pivot": frame.pivot,
                "centre": frame.centre,
                "slices": [item._asdict() for item in frame.slices],
                "picture": self._picture(pixels or frame.pixels()),
            }
        return self._frames[key]

    def _repaint(
        self, name: str, old: Image.Image | None, new: Image.Image | None, alignment: Alignment
    ) -> Iterator[Json]:
        """The comparison of the colours or of one map, if any pixel differs."""
        total, box, mask = changed_pixels(old, new, alignment)
        if total:
            pictures = [picture and self._picture(picture) for picture in (old, new)]
            marks = self._picture(mask)
            yield {"map": name, "pictures": pictures, "count": total, "box": box, "mask": marks}

    def _picture(self, image: Image.Image) -> str:
        key = digest(f"{image.mode}{image.size}".encode() + image.tobytes())[:16]
        if key not in self._written:
            self._written.add(key)
            png = io.BytesIO()
            image.save(png, "png", compress_level=3, icc_profile=None)
            self._file.write(bundle.file_part(f"picture:{key}", png.getvalue()))
        return key


def _named(change: SpriteChange | AnimationChange) -> Json:
    return {"atlas": change.atlas, "name": change.name, "was": change.was}


def _totals(atlas: AtlasChange) -> Json:
    before, after = (totals and totals._asdict() for totals in (atlas.before, atlas.after))
    return {"name": atlas.name, "before": before, "after": after}


def _as_text(diff: Diff) -> Iterator[str]:
    yield "Allow scripts to see the pictures.\n"
    yield from diff.notes_and_errors
    yield from as_lines(diff)
