"""Refusing a much enlarged variant by its art as drawn, which takes a fraction of the time to read.

Sizes here are lower bounds, so what would fit is let pass.
"""

from collections.abc import Callable, Sequence
from math import ceil

from packrat_tasks.base.errors import BadArtError, Problem, fail_on
from packrat_tasks.model.art import Source, SourceInfo, TrimmedFrame
from packrat_tasks.model.geometry import Rect, scaled
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.page_fit import room_of
from packrat_tasks.sources.read.reader import Reader
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

_LEAST_FACTOR = 4  # below this, reading twice would slow a sound build
_LEAST_WEIGHT = 0.73  # of an old pixel in the nearest new one, at that factor or more


def refuse_excess(
    job: Job, sources: Sequence[Source], reader_of: Callable[[Job], Reader], known: list[Problem]
) -> None:
    """Raises PackratError if the variant is sure to overfill a page or the atlas."""
    settings = job.recipe.settings
    if settings.factor < _LEAST_FACTOR:
        return
    threshold = min(255, ceil((settings.alpha_threshold + 0.5) / _LEAST_WEIGHT) - 1)
    as_drawn = settings._replace(scales=(settings.source_scale,), alpha_threshold=threshold)
    reader = reader_of(job._replace(recipe=job.recipe._replace(settings=as_drawn)))
    infos = [(s, _enlarged(r, settings.factor)) for s, r in reader.read(sources).items()]
    treatments, room, problems = SpriteSettingsByName(settings), room_of(settings), reader.problems
    for source, info in within_totals(job, treatments, infos):
        treatment = treatments.of(source, info)
        own = room._replace(extrude=treatment.extrusion, may_turn=treatment.rotate)
        try:
            for cut in info.cuts:
                own.check(*cut.box[2:], exact=False)
        except BadArtError as error:
            problems.append(error.problem(source.path))
    if problems:
        fail_on([*known, *problems])


def _enlarged(info: SourceInfo, factor: float) -> SourceInfo:
    """Each box spans only the centres of its outermost pixels, as their rims may fade away."""

    def side(kept: int, whole: int) -> int:
        return max(1, (kept - 1) * scaled(whole, factor) // whole)

    def least(cut: TrimmedFrame) -> TrimmedFrame:
        width, height = side(cut.box.width, info.width), side(cut.box.height, info.height)
        return cut._replace(box=Rect(0, 0, width, height))

    return info._replace(cuts=tuple(map(least, info.cuts)))
