"""Refusing a much enlarged variant by its art as drawn, which takes a fraction of the time to read.

Sizes here are lower bounds, so what would fit is let pass.
"""

from collections.abc import Callable
from math import ceil

from packrat_tasks.base.errors import BadArtError, PackratError
from packrat_tasks.model.art import SourceInfo, TrimmedFrame
from packrat_tasks.model.geometry import Rect, scaled
from packrat_tasks.model.settings import Variant
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.page_fit import room_of
from packrat_tasks.sources.read.reader import Art
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

_LEAST_FACTOR = 4  # below this, reading twice would slow a sound build
_LEAST_WEIGHT = 0.73  # of an old pixel in the nearest new one, at that factor or more


def too_large(variant: Variant, read: Callable[[Variant], Art]) -> Art | None:
    """The art with its problems, if the variant is sure to overfill a page or the atlas."""
    settings = variant.settings
    if variant.factor < _LEAST_FACTOR:
        return None
    threshold = min(255, ceil((settings.alpha_threshold + 0.5) / _LEAST_WEIGHT) - 1)
    as_drawn = settings._replace(alpha_threshold=threshold)
    art = read(variant._replace(scale=settings.source_scale, settings=as_drawn))
    infos = [(source, _enlarged(info, variant.factor)) for source, info in art.infos.items()]
    by_name, room, problems = SpriteSettingsByName(settings), room_of(variant), list(art.problems)
    try:
        for source, info in within_totals(variant, by_name, infos):
            sprite = by_name.of(source, info)
            own = room._replace(extrude=sprite.extrusion, may_turn=sprite.rotate)
            try:
                for cut in info.cuts:
                    own.check(*cut.box[2:], exact=False)
            except BadArtError as error:
                problems.append(error.problem(source.path))
    except PackratError as error:
        problems = list(error.problems)
    return art._replace(infos={}, problems=problems) if problems else None


def _enlarged(info: SourceInfo, factor: float) -> SourceInfo:
    """Each box spans only the centres of its outermost pixels, as their rims may fade away."""

    def side(kept: int, whole: int) -> int:
        return max(1, (kept - 1) * scaled(whole, factor) // whole)

    def least(cut: TrimmedFrame) -> TrimmedFrame:
        width, height = side(cut.box.width, info.width), side(cut.box.height, info.height)
        return cut._replace(box=Rect(0, 0, width, height))

    return info._replace(cuts=tuple(map(least, info.cuts)))
