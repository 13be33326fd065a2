"""The limits on a whole atlas, which sources that are each within their own can pass together."""

from collections.abc import Iterable, Iterator

from packrat_tasks import limits
from packrat_tasks.errors import PackratError, Problem
from packrat_tasks.model import Job, Reading, Source
from packrat_tasks.sources.treatment import Treatments


def within_totals(
    job: Job, treatments: Treatments, readings: Iterable[tuple[Source, Reading]]
) -> Iterator[tuple[Source, Reading]]:
    """Pass readings on, and raise at the first that is too much, so that no more are decoded."""
    settings = job.recipe.settings
    seen: set[tuple[str, int]] = set()
    frames = pixels = 0
    for source, reading in readings:
        frames += len(reading.cuts)
        if reading.markup and settings.frame_names == "tag":
            frames += sum(len(tag.own_cycle()) for tag in reading.markup.tags)
        gap = 2 * treatments.of(source, reading).extrusion + settings.padding
        for box, picture, _ in reading.cuts:
            if not settings.alias or (picture, gap) not in seen:
                seen.add((picture, gap))
                pixels += (box.width + gap) * (box.height + gap)
        if frames > limits.MAX_ATLAS_FRAMES:
            raise _refusal(job, source, f"{limits.MAX_ATLAS_FRAMES:,} frames", "Split the atlas")
        if pixels > limits.MAX_ATLAS_PIXELS:
            mend = "Split the atlas, or lower `scales`, `extrude` or `padding`"
            raise _refusal(job, source, f"{limits.MAX_ATLAS_PIXELS:,} pixels", mend)
        yield source, reading


def _refusal(job: Job, source: Source, limit: str, mend: str) -> PackratError:
    cause = f"it takes the atlas `{job.recipe.stem}` over the limit of {limit}"
    return PackratError([Problem(source.path, cause, mend)])
