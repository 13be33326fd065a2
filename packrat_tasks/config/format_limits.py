"""Holding an atlas's settings to what all of its formats can draw."""

from collections.abc import Mapping, Sequence
from typing import Any

from packrat_tasks.config.kinds import one_of, spelled
from packrat_tasks.config.tables import TableReader
from packrat_tasks.exporters import exporter
from packrat_tasks.model import Settings


def within_limits(reader: TableReader, where: str, given: Mapping[str, Any]) -> Settings:
    """The settings in full. One that was left unset follows the strictest format."""
    settings = Settings(**given)
    limits: dict[str, dict[str, Sequence[object]]] = {}
    for choice in settings.formats:
        for key, allowed in exporter(choice.name).limits.items():
            limits.setdefault(key, {})[choice.name] = allowed

    for key, by_format in limits.items():
        value: Any = getattr(settings, key)
        first, *others = by_format.values()
        common: list[Any] = [v for v in first if all(v in allowed for allowed in others)]
        if value in common:
            continue
        if key not in given and common:
            settings = settings._replace(**{key: common[0]})
            continue
        against = one_of(name for name, allowed in by_format.items() if value not in allowed)
        mend = f"Use {one_of(map(spelled, common))}, or drop" if common else "Drop"
        reader.complain(
            f"`{where}` has {key} = {spelled(value)}, which readers of {against} cannot draw",
            f"{mend} that format from this atlas",
        )
    return _with_turn(reader, where, settings)


def _with_turn(reader: TableReader, where: str, settings: Settings) -> Settings:
    """The formats share their pages, so they must agree on the way that a sprite is turned."""
    ways = {exporter(choice.name).turn: choice.name for choice in settings.formats}
    may_turn = settings.rotate or any(rule.values.get("rotate") for rule in settings.sprite)
    if may_turn and "clockwise" in ways and "anticlockwise" in ways:
        reader.complain(
            f"`{where}` has rotate = true, but {ways['anticlockwise']} turns sprites "
            f"anticlockwise and {ways['clockwise']} clockwise, and they share their pages",
            "Use rotate = false, or give each format an atlas of its own",
        )
    return settings._replace(anticlockwise=may_turn and "anticlockwise" in ways)
