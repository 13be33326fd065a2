"""Holding what one player downloads to an atlas's `budget`."""

from collections.abc import Iterator, Sequence

from packrat_tasks.model.atlas import Edition, PackedAtlas, Sprite
from packrat_tasks.model.settings import Job
from packrat_tasks.pages.encode import ENCODERS

_SPRITES_LISTED = 5
_UNITS = {"bytes": "bytes to download", "pages": "pages", "memory": "bytes in memory"}


def costs_of(edition: Edition) -> dict[str, int]:
    """What a `budget` limits."""
    pixels = sum(page.width * page.height for page in edition.atlas.pages)
    return {
        "bytes": sum(file.size for file in (*edition.pages, *edition.descriptors)),
        "pages": len(edition.pages),
        "memory": pixels * ENCODERS[edition.image].bytes_per_pixel,
    }


def overruns(job: Job, editions: Sequence[Edition]) -> Iterator[list[str]]:
    """At most one cause and its fix, for the edition that is furthest over."""
    settings = job.recipe.settings
    if not (budget := settings.budget):
        return
    worst = max(editions, key=lambda edition: max(costs_of(edition)[k] / budget[k] for k in budget))
    costs = costs_of(worst)
    over = [
        f"{costs[k]:,} {_UNITS[k]} (the limit is {most:,})"
        for k, most in budget.items()
        if costs[k] > most
    ]
    if over:
        which = f"`{worst.atlas.name}{worst.atlas.variant}`"
        which += f" as {worst.image}" if settings.image[1:] else ""
        sprites = ", ".join(map(_described, largest(worst.atlas)[:_SPRITES_LISTED]))
        cause = f"{which} is over its budget: {' and '.join(over)}. Its largest sprites: {sprites}"
        fix = "Shrink or remove art, or raise `budget`; `packrat report` says more"
        yield [cause, fix]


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
