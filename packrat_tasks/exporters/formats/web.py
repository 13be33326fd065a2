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
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import OutputPath


def url(descriptor: OutputPath, target: str) -> str:
    """A relative URL. Characters such as `#`, `?`, `%` and `:` in a file's name are escaped."""
    return link(descriptor, target, partial(quote, safe="/@"))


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
