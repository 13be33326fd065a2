"""What the formats that a browser loads have in common."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import Check, link
from packrat_tasks.exporters.refusals import animation_names, frame_names, unwritable
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import OutputPath


def url(descriptor: OutputPath, target: str) -> str:
    """A relative URL. Characters such as `#`, `?`, `%` and `:` in a file's name are escaped."""
    return link(descriptor, target, partial(quote, safe="/@"))


def reserved_names(engine: str, *, frames: set[str], animations: set[str]) -> Check:
    """A check that rejects the names which an engine uses for its own purposes."""

    def check(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
        yield from unwritable(frame_names(frame_set), frames.__contains__, f"{engine}'s frames")
        yield from unwritable(
            animation_names(frame_set), animations.__contains__, f"{engine}'s animations"
        )

    return check
