"""Refusing an enlarged variant that cannot fit, without the slow work of enlarging its art.

The art is read at its own size, and the enlarged sizes are estimated. The estimates are lower
bounds, so nothing that would fit is refused.
"""

from collections.abc import Callable
from math import ceil

from packrat_tasks.base.errors import BadArtError, PackratError
from packrat_tasks.model.geometry import Rect, scaled
from packrat_tasks.model.settings import Variant
from packrat_tasks.model.source_info import SourceInfo, TrimmedFrame
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.page_fit import sprite_limit
from packrat_tasks.sources.read.reader import Art
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

_LEAST_FACTOR = 4  # Below this, reading twice would slow down a build that succeeds.
_LEAST_WEIGHT = 0.73  # of a source pixel in the nearest enlarged one, at that factor or more


def refusal_if_too_large(variant: Variant, read: Callable[[Variant], Art]) -> Art | None:
    """The art with its problems if the variant is sure to be too large, and otherwise None."""
    settings = variant.settings
    if variant.factor < _LEAST_FACTOR:
        return None
    threshold = min(255, ceil((settings.alpha_threshold + 0.5) / _LEAST_WEIGHT) - 1)
    tight = {"trim_margin": 0, "trim_even": False}  # What these add is not enlarged.
    rules = tuple(rule._replace(values=rule.values | tight) for rule in settings.sprite)
    adjusted = settings._replace(
        alpha_threshold=threshold, trim_margin=0, trim_even=False, sprite=rules
    )
    art = read(variant._replace(scale=settings.source_scale, settings=adjusted))
    by_name, limit = SpriteSettingsByName(settings), sprite_limit(variant)
    infos = [  # Art with a `source_scale` of its own was not read as drawn, so gives no bound.
        (source, _enlarged(info, variant.factor))
        for source, info in art.infos.items()
        if by_name.of(source, info).source_scale == settings.source_scale
    ]
    problems = list(art.problems)
    try:
        for source, info in within_totals(variant, by_name, infos):
            own_settings = by_name.of(source, info)
            own = limit._replace(extrude=own_settings.extrusion, may_turn=own_settings.rotate)
            try:
                for frame in info.frames:
                    own.check(*frame.box[2:], exact=False)
            except BadArtError as error:
                problems.append(error.problem(source.path))
    except PackratError as error:
        problems = list(error.problems)
    return art._replace(infos={}, problems=problems) if problems else None


def _enlarged(info: SourceInfo, factor: float) -> SourceInfo:
    """Measure between the centres of the outermost pixels, as their outer halves may fade away."""

    def side(kept: int, whole: int) -> int:
        return max(1, (kept - 1) * scaled(whole, factor) // whole)

    def least(frame: TrimmedFrame) -> TrimmedFrame:
        width, height = side(frame.box.width, info.width), side(frame.box.height, info.height)
        return frame._replace(box=Rect(0, 0, width, height))

    return info._replace(frames=tuple(map(least, info.frames)))
