"""The limits on a whole atlas, which sources can exceed together even if each is within its own."""

from collections.abc import Iterable, Iterator

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.model import limits
from packrat_tasks.model.art import Source
from packrat_tasks.model.settings import Variant
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


def within_totals(
    variant: Variant, by_name: SpriteSettingsByName, infos: Iterable[tuple[Source, SourceInfo]]
) -> Iterator[tuple[Source, SourceInfo]]:
    """Yield the sources, but raise at the first that exceeds a limit, so no more are decoded."""
    settings = variant.settings
    seen: set[tuple[str, int]] = set()
    frames = pixels = 0
    for source, info in infos:
        frames += len(info.frames)
        if info.markup and settings.frame_names == "tag":
            frames += sum(len(tag.own_cycle()) for tag in info.markup.tags)
        gap = 2 * by_name.of(source, info).extrusion + settings.padding
        for box, picture, _, _, _ in info.frames:
            if not settings.alias or (picture, gap) not in seen:
                seen.add((picture, gap))
                pixels += (box.width + gap) * (box.height + gap)
        if frames > limits.MAX_ATLAS_FRAMES:
            limit = f"{limits.MAX_ATLAS_FRAMES:,} frames"
            raise _refusal(variant, source, limit, "Split the atlas")
        if pixels > limits.MAX_ATLAS_PIXELS:
            fix = "Split the atlas, or lower `scales`, `extrude` or `padding`"
            raise _refusal(variant, source, f"{limits.MAX_ATLAS_PIXELS:,} pixels", fix)
        yield source, info


def _refusal(variant: Variant, source: Source, limit: str, fix: str) -> PackratError:
    cause = f"it takes the atlas `{variant.atlas}{variant.name}` over the limit of {limit}"
    return PackratError([Problem(source.path, cause, fix)])
