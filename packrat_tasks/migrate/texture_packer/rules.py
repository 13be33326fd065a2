"""The settings of single sprites, as few `sprite` rules."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from packrat_tasks.base.names import folded
from packrat_tasks.migrate.texture_packer import pictures
from packrat_tasks.migrate.texture_packer.formats import DataFormat
from packrat_tasks.migrate.texture_packer.globs import globs_for
from packrat_tasks.migrate.texture_packer.old_atlas import OldAtlas
from packrat_tasks.migrate.texture_packer.sprites import Sprite
from packrat_tasks.migrate.texture_packer.translation import EACH, SPRITE, Translation, Values
from packrat_tasks.sources.find.discovery import nine_patch_names, without_nine_patch_suffix

Own = Mapping[Sprite, Values]  # each sprite's settings, which may be empty
_PIVOTS = f"{SPRITE}defaultPivotPoint {SPRITE}pivotPoint {SPRITE}writePivotPoints {EACH}pivotPoint"
_NINE_SLICES = f"{EACH}scale9Enabled {EACH}scale9Borders {EACH}scale9FromFile"
_NO_RECT = (0.0, 0.0, 0.0, 0.0)
_FARTHEST_PIVOT = 4


def set_rules(
    work: Translation, chosen: DataFormat, sprites: Sequence[Sprite], old: OldAtlas
) -> None:
    """Settings for files that are no longer sprites have no effect, as in TexturePacker."""
    written = {work.path(k): each for k, each in work.tables("individualSpriteSettings").items()}
    any_case = {folded(path): each for path, each in written.items()}
    own = {s: written.get(s.path) or any_case.get(folded(s.path), Values({})) for s in sprites}
    names = sorted({sprite.name for sprite in sprites})
    scales = {s.name: round(1 / each.scale("spriteScale"), 6) for s, each in own.items()}
    work.carry_if_empty("individualSpriteSettings")
    work.carry(f"{EACH}spriteScale", "as `source_scale` in rules")
    work.settings["sprite"] = [
        *_pivot_rules(_pivots(work, chosen, own, old), names),
        *_rules("nine_slice", _nine_slices(work, chosen, own, old), names),
        *_rules("source_scale", {name: s for name, s in scales.items() if s != 1}, names),
    ]


def _pivots(work: Translation, chosen: DataFormat, own: Own, old: OldAtlas) -> dict[str, Any]:
    """Up to 4.6, some formats hold pivots whatever the project says."""
    is_written = work.get(f"{SPRITE}writePivotPoints", False)
    has_default = work.has(f"{SPRITE}pivotPoint") or work.has(f"{SPRITE}defaultPivotPoint")
    if old.frames and work.version <= (4, 6):
        is_written |= any(frame.pivot for frame in old.frames.values())
    elif work.version <= (4, 6):
        is_written |= has_default and work.get("dataFormat", "") in ("json", "json-array")
    if not (is_written and chosen.has_pivots):
        work.pass_over(_PIVOTS, "the data file holds no pivots")
        return {}
    work.carry(_PIVOTS, "as `pivot` in rules")
    word = work.get(f"{SPRITE}pivotPoint", "Center")
    x = 0 if "Left" in word else 1 if "Right" in word else 0.5
    y = 0 if "Top" in word else 1 if "Bottom" in word else 0.5
    default = work.get(f"{SPRITE}defaultPivotPoint", (x, y))
    pivots = {sprite.name: each.get("pivotPoint", default) for sprite, each in own.items()}
    if far := [name for name, pivot in pivots.items() if max(map(abs, pivot)) > _FARTHEST_PIVOT]:
        cause = f"the pivot of {far[0]} lies over {_FARTHEST_PIVOT} times its size away"
        work.refuse(cause, "Move it nearer, or enlarge the sprite's canvas")
    return pivots


def _nine_slices(work: Translation, chosen: DataFormat, own: Own, old: OldAtlas) -> dict[str, Any]:
    work.carry(_NINE_SLICES, "as `nine_slice` in rules")
    if not chosen.has_nine_slices:
        work.pass_over(_NINE_SLICES, "the data file holds no nine-slices")
    work.pass_over(f"{EACH}scale9Paddings", "the data file needs no content areas")
    patches, found = nine_patch_names([sprite.name for sprite in own]), dict[str, Any]()
    for sprite, each in own.items():
        full_path = work.on_disk(sprite.path)
        if sprite.name in patches and sprite.path.lower().endswith(".png"):
            if pictures.has_nine_patch_marks(full_path):
                _check_nine_patch(work, sprite, old)
            else:
                found[sprite.name] = False
        elif chosen.has_nine_slices and each.get("scale9Enabled", False):
            x, y, width, height = centre = each.get("scale9Borders", _NO_RECT)
            across, down = pictures.size_of(full_path) or (x + width, y + height)
            found[sprite.name] = borders = x, y, across - x - width, down - y - height
            if min(borders) < 0 or min(width, height) < 1:
                cause = f"the centre of the nine-slice {sprite.path} is empty, or outside it"
                work.refuse(cause, "Set its borders again in TexturePacker")
            if chosen.name == "libgdx" and each.get("scale9Paddings", centre) != centre:
                work.leave(f"{EACH}scale9Paddings", "only a .9.png file can have a content area")
    return found


def _check_nine_patch(work: Translation, sprite: Sprite, old: OldAtlas) -> None:
    """Packrat takes the marks off such a file, and the `.9` off its name."""
    if sprite.name in old.frames:
        plain = without_nine_patch_suffix(sprite.name)
        work.refuse(
            f"the old atlas has {sprite.name}, which Packrat would name {plain}",
            "Save it without its marks, and set its borders in TexturePacker",
        )


def _pivot_rules(pivots: Mapping[str, Any], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The commonest pivot comes first, for all sprites. Later rules win."""
    for commonest, _ in Counter(pivots.values()).most_common(1):
        yield {"match": "**", "pivot": list(commonest)}
        yield from _rules("pivot", {n: p for n, p in pivots.items() if p != commonest}, names)


def _rules(key: str, values: Mapping[str, Any], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    groups: dict[Any, set[str]] = {}
    for name, value in values.items():
        groups.setdefault(value, set()).add(name)
    for value, group in groups.items():
        globs = globs_for(group, names)
        written = list(value) if isinstance(value, tuple) else value
        yield {"match": globs if globs[1:] else globs[0], key: written}
