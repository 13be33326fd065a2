"""What the formats that a browser loads have in common."""

from collections.abc import Iterator
from urllib.parse import quote

from packrat_tasks.errors import Problem
from packrat_tasks.exporters.base import Check, link
from packrat_tasks.model import Cast, FormatChoice, PackedAtlas

STRAIGHT_ALPHA = ("clear", "keep", "bleed")  # for readers that always premultiply for themselves


def url(descriptor: str, target: str) -> str:
    """A link in which `#`, `?`, `%` and `:` are still part of a file's name."""
    return quote(link(descriptor, target), safe="/@")


def for_atlas(option: str, atlas: PackedAtlas) -> str:
    """An option's text with `{atlas}` filled in, so that one value serves many atlases."""
    return option.replace("{atlas}", atlas.name)


def animation_names(cast: Cast) -> Iterator[tuple[str, str]]:
    """Each animation's name, with the file of its first frame."""
    return ((item.name, cast.frames[item.frames[0]].source) for item in cast.animations)


def twin_animations(cast: Cast, choice: FormatChoice) -> Iterator[Problem]:
    firsts: dict[str, str] = {}
    for name, source in animation_names(cast):
        if name not in firsts:
            firsts[name] = source
        elif firsts[name] == source:
            cause = f"it gives two animations named `{name}`, and {choice.name} can hold only one"
            yield Problem(source, cause, "Rename one of the tags")
        else:
            cause = f"it and {firsts[name]} both give an animation named `{name}`"
            yield Problem(source, cause, "Rename or `exclude` one of them")


def reserved(engine: str, *, frames: set[str], animations: set[str]) -> Check:
    """Refuses the names that break an engine which keeps its own things among the user's."""

    def check(cast: Cast, choice: FormatChoice) -> Iterator[Problem]:
        taken = [("a frame", f.name, f.source) for f in cast.frames if f.full_name in frames]
        taken += (
            ("an animation", *item) for item in animation_names(cast) if item[0] in animations
        )
        for what, name, source in taken:
            yield Problem(source, f"{engine} cannot hold {what} named `{name}`", "Rename the file")

    return check
