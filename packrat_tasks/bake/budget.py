"""Holding what one player downloads to an atlas's `budget`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.model.atlas import Output, PackedAtlas, Sprite
from packrat_tasks.pages.encode import ENCODERS

_SPRITES_LISTED = 5
_UNITS = {"bytes": "bytes to download", "pages": "pages", "memory": "bytes in memory"}


class Download(NamedTuple):
    """What a budget needs to know of an edition."""

    name: str  # for a message
    costs: dict[str, int]
    budget: dict[str, int]
    largest_sprites: str


def costs_of(
    image: str,
    page_sizes: Sequence[tuple[int, int]],
    files: Iterable[Output],
    maps: int,
    mipmaps: bool,
) -> dict[str, int]:
    """What a `budget` limits."""
    return {
        "bytes": sum(file.size for file in files),
        "pages": len(page_sizes),
        "memory": sum(
            ENCODERS[image].memory(*size, mipmaps) + maps * ENCODERS["png"].memory(*size)
            for size in page_sizes
        ),
    }


def overruns(downloads: Sequence[Download]) -> Iterator[list[str]]:
    """At most one cause and its fix, for the edition that is furthest over."""
    if not (limited := [download for download in downloads if download.budget]):
        return
    name, costs, budget, sprites = max(
        limited, key=lambda each: max(each.costs[k] / most for k, most in each.budget.items())
    )
    over = [
        f"{costs[k]:,} {_UNITS[k]} (the limit is {most:,})"
        for k, most in budget.items()
        if costs[k] > most
    ]
    if over:
        cause = f"{name} is over its budget: {' and '.join(over)}. Its largest sprites: {sprites}"
        fix = "Shrink or remove art, or raise `budget`; `packrat report` says more"
        yield [cause, fix]


def largest_listed(atlas: PackedAtlas) -> str:
    return ", ".join(map(_described, largest(atlas)[:_SPRITES_LISTED]))


def largest(atlas: PackedAtlas) -> list[Sprite]:
    """The first sprite of each rectangle, by falling area."""
    firsts: dict[object, Sprite] = {}
    for sprite in atlas.sprites:
        firsts.setdefault((sprite.page, sprite.covered), sprite)
    return sorted(firsts.values(), key=lambda s: -s.covered.width * s.covered.height)


def _described(sprite: Sprite) -> str:
    """Not by its path, which is no part of the key under which this is cached."""
    frame = sprite.frame
    return f"`{frame.full_name}` ({frame.box.width}x{frame.box.height})"
