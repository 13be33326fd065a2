"""Reading `variants`, and working out each one's settings."""

from collections.abc import Collection, Mapping
from math import isclose
from typing import Any

from packrat_tasks.base.names import folded
from packrat_tasks.config.format_limits import within_limits
from packrat_tasks.config.settings import INHERITED, VARIANT
from packrat_tasks.config.tables import TableReader
from packrat_tasks.config.values import as_list, as_toml
from packrat_tasks.model.limits import MAX_VARIANTS
from packrat_tasks.model.settings import Settings, VariantChoice, name_for_scale
from packrat_tasks.pages.encode import ENCODERS

_LARGEST_SIZE_MULTIPLE = 10
_SAME_IN_ALL = dict.fromkeys([*INHERITED, "formats", "sprite"], "out of `variants`, to the atlas")


def read_variants(reader: TableReader, where: str, value: object) -> tuple[VariantChoice, ...]:
    """The variants, with their keys as they were written."""
    tables, variants = as_list(value), []
    if not (0 < len(tables) <= MAX_VARIANTS and all(isinstance(t, Mapping) for t in tables)):
        fix = f'Use a list of up to {MAX_VARIANTS} tables such as {{ scale = 0.5, name = "-sd" }}'
        reader.complain(f"`{where}` cannot be {as_toml(value)}", fix)
        return ()
    known_before = len(reader.problems)
    for table in tables:
        given = reader.values(where, reader.table(where, table), VARIANT, (), _SAME_IN_ALL)
        scale = given.pop("scale", 1.0)
        variants.append(VariantChoice(given.pop("name", name_for_scale(scale)), scale, given))
    names = {folded(variant.name) for variant in variants}
    if len(names) < len(variants) and len(reader.problems) == known_before:
        reader.complain(f"two of `{where}` have the same name", "Give each its own `name`")
    return tuple(variants)


def without_keys(variant: VariantChoice, keys: Collection[str]) -> VariantChoice:
    return variant._replace(changes={k: v for k, v in variant.changes.items() if k not in keys})


def with_variants(reader: TableReader, where: str, given: Mapping[str, Any]) -> Settings:
    """An atlas's settings, whose variants have only what differs from them."""
    if not (written := given.get("variants")):
        return within_limits(reader, where, given)
    own = [
        within_limits(reader, where + v.name * bool(v.changes), {**given, **v.changes})
        for v in written
    ]
    # The atlas has a layout lock if any of its variants needs one.
    shared = own[0]._replace(stable=any(settings.stable for settings in own))
    multiple = _size_multiple([v.scale / s.source_scale for v, s in zip(written, own, strict=True)])
    scales = [rule.values.get("source_scale") for rule in shared.sprite]
    of_rules = {s: _size_multiple([v.scale / s for v in written]) for s in scales if s}
    has_alpha = all(ENCODERS[image].has_alpha for settings in own for image in settings.image)
    if not (has_alpha and shared.whole_sizes) or any(each.packer == "grid" for each in own):
        multiple, of_rules = 1, {}  # Padding is transparent, and would part a tile map's tiles.
    variants = (
        VariantChoice(
            variant.name,
            variant.scale,
            _differences(shared, settings),
            multiple,
            (*of_rules.items(),),
        )
        for variant, settings in zip(written, own, strict=True)
    )
    return shared._replace(variants=tuple(variants))


def _differences(shared: Settings, own: Settings) -> dict[str, Any]:
    return {key: value for key, value in own._asdict().items() if value != getattr(shared, key)}


def _size_multiple(factors: list[float]) -> int:
    """The least length that is whole at every factor, or 1 if that would take too much padding."""
    lengths = range(1, _LARGEST_SIZE_MULTIPLE + 1) if len(set(factors)) > 1 else ()
    return next((n for n in lengths if all(isclose(n * f, round(n * f)) for f in factors)), 1)
