"""What the formats that a browser loads have in common."""

from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import quote

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import Check, link
from packrat_tasks.exporters.formats.json_text import fields
from packrat_tasks.exporters.refusals import animation_names, frame_names, unwritable
from packrat_tasks.exporters.slices import FrameSlice
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import OutputPath


def url(descriptor: OutputPath, target: str) -> str:
    """A relative URL. Characters such as `#`, `?`, `%` and `:` in a file's name are escaped."""
    return link(descriptor, target, partial(quote, safe="/@"))


def with_usual_pivots(atlas: PackedAtlas, usual: tuple[float, float]) -> PackedAtlas:
    """Write out the engine's own pivot for the frames that share a sheet with one that has a pivot.

    Phaser and Pixi leave a sprite at its last pivot when they come to a frame that has none.
    """
    cels: set[int] = set()
    for sheet in atlas.sheets:
        frames = [atlas.sprites[position].frame for position in sheet.frames]
        if any(frame.pivot for frame in frames):
            cels.update(frame.cel for frame in frames if not frame.pivot)
    if not cels:
        return atlas

    def filled(sprites: Sequence[Sprite]) -> tuple[Sprite, ...]:
        return tuple(
            s._replace(frame=s.frame._replace(pivot=usual)) if s.frame.cel in cels else s
            for s in sprites
        )

    pages = tuple(page._replace(sprites=filled(page.sprites)) for page in atlas.pages)
    return atlas._replace(pages=pages, sprites=filled(atlas.sprites))


def slice_fields(slices: Sequence[FrameSlice] | None, scale: float = 1) -> list[str]:
    """A frame's `slices`, if it is to have them, with each length divided by `scale`."""

    def lengths(**values: int) -> dict[str, float]:
        return {key: n if scale == 1 else round(n / scale, 6) for key, n in values.items()}

    def record(item: FrameSlice) -> dict[str, object]:
        found: dict[str, object] = {"name": item.name, **lengths(**item.bounds._asdict())}
        if item.pivot:
            found["pivot"] = lengths(x=item.pivot[0], y=item.pivot[1])
        return found | ({"data": item.data} if item.data else {})

    return [] if slices is None else fields(slices=[record(item) for item in slices])


def reserved_names(engine: str, *, frames: set[str], animations: set[str]) -> Check:
    """A check that rejects the names which an engine uses for its own purposes."""

    def check(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
        yield from unwritable(frame_names(frame_set), frames.__contains__, f"{engine}'s frames")
        yield from unwritable(
            animation_names(frame_set), animations.__contains__, f"{engine}'s animations"
        )

    return check
