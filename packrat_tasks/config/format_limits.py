"""Checking that all of an atlas's formats can draw what its settings ask for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from packrat_tasks.config.page_rules import with_page_rules
from packrat_tasks.config.tables import TableReader
from packrat_tasks.config.values import as_toml, one_of
from packrat_tasks.exporters import exporter
from packrat_tasks.model.settings import Settings


def within_limits(reader: TableReader, where: str, given: Mapping[str, Any]) -> Settings:
    """All the settings. One that was left unset takes a value that every format allows."""
    settings = Settings(**given)
    limits: dict[str, dict[str, Sequence[object]]] = {}
    for choice in settings.formats:
        defaults: dict[str, Any] = dict(exporter(choice.name).defaults(choice))
        settings = settings._replace(**{k: v for k, v in defaults.items() if k not in given})
        for key, allowed in exporter(choice.name).limits.items():
            limits.setdefault(key, {})[choice.name] = allowed

    for key, by_format in limits.items():
        first, *others = by_format.values()
        common: list[Any] = [v for v in first if all(v in allowed for allowed in others)]
        is_auto = key == "alpha" and settings.alpha == "auto"
        if is_auto and "auto" not in common and "clear" in common:
            settings = settings._replace(alpha="clear")
        elif (is_auto or key not in given) and common and getattr(settings, key) not in common:
            settings = settings._replace(**{key: common[0]})
        for who, value in _uses(where, settings, key):
            if against := [name for name, allowed in by_format.items() if value not in allowed]:
                fix = f"Use {one_of(map(as_toml, common))}, or drop" if common else "Drop"
                reader.complain(
                    f"{who} has {key} = {as_toml(value)}, "
                    f"which readers of {one_of(against)} cannot draw",
                    f"{fix} that format from this atlas",
                )
    _check_turn(reader, where, settings)
    return with_page_rules(reader, where, _with_alpha(settings))


def _with_alpha(settings: Settings) -> Settings:
    """Colour under alpha 0 costs bytes, and an engine that premultiplies throws it away."""
    loaded = [e for choice in settings.formats if not (e := exporter(choice.name)).is_common]
    is_unused = settings.alpha == "auto" and loaded and all(e.premultiplies for e in loaded)
    return settings._replace(alpha="clear") if is_unused else settings


def _uses(where: str, settings: Settings, key: str) -> Iterator[tuple[str, Any]]:
    """Each value that a setting takes in an atlas, and which table or rule sets it."""
    yield f"`{where}`", getattr(settings, key)
    for rule in settings.sprite:
        if key in rule.values:
            yield f"in `{where}`, the rule for {', '.join(rule.match)}", rule.values[key]


def _check_turn(reader: TableReader, where: str, settings: Settings) -> None:
    """The formats share their pages, so they must agree on the way that sprites are rotated."""
    chosen = {choice.name: exporter(choice.name) for choice in settings.formats}
    # A format that cannot draw rotated sprites has been reported already.
    ways = {e.turn: name for name, e in chosen.items() if True in e.limits.get("rotate", [True])}
    turning = [who for who, rotate in _uses(where, settings, "rotate") if rotate]
    if turning and "clockwise" in ways and "anticlockwise" in ways:
        reader.complain(
            f"{turning[0]} has rotate = true, but {ways['anticlockwise']} turns sprites "
            f"anticlockwise and {ways['clockwise']} clockwise, and they share their pages",
            "Use rotate = false, or give each format an atlas of its own",
        )
