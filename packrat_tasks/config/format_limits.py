"""Checking that all of an atlas's formats can draw what its settings ask for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from packrat_tasks.config.images import Needs, for_gpu, with_containers
from packrat_tasks.config.page_rules import with_page_rules, with_spacing
from packrat_tasks.config.tables import TableReader
from packrat_tasks.config.values import as_toml, one_of
from packrat_tasks.exporters import exporter
from packrat_tasks.model.settings import Settings


class _Limit(NamedTuple):
    """The values of one setting that a format allows."""

    format: str
    allowed: Sequence[object]
    is_for_gpu: bool = False


def within_limits(reader: TableReader, where: str, given: Mapping[str, Any]) -> Settings:
    """All the settings. One that was left unset takes a value that every format allows."""
    settings = Settings(**given)
    for choice in settings.formats:
        defaults: dict[str, Any] = dict(exporter(choice.name).defaults(choice))
        settings = settings._replace(**{k: v for k, v in defaults.items() if k not in given})
    settings, needs = with_containers(reader, where, settings)
    limits = _limits(settings, needs)
    if "alpha" in limits and settings.alpha == "auto" and _needs_two_alphas(limits["alpha"]):
        limits["alpha"] = [limit for limit in limits["alpha"] if not limit.is_for_gpu]
        settings = settings._replace(premultiplied=for_gpu(settings.image))

    for key, own in limits.items():
        common = _common(own)
        is_auto = key == "alpha" and settings.alpha == "auto"
        if is_auto and "auto" not in common and "clear" in common:
            is_bled = settings.mipmaps and "bleed" in common
            settings = settings._replace(alpha="bleed" if is_bled else "clear")
        elif (is_auto or key not in given) and common and getattr(settings, key) not in common:
            settings = settings._replace(**{key: common[0]})
        for who, value in _uses(where, settings, key):
            if against := [limit for limit in own if value not in limit.allowed]:
                fix = f"Use {one_of(map(as_toml, common))}, or drop" if common else "Drop"
                if key == "alpha" and _needs_two_alphas(own):
                    fix = "Leave `alpha` out, so that each image type gets its own, or drop"
                names = one_of(dict.fromkeys(limit.format for limit in against))
                pages = " from pages for the GPU" * all(limit.is_for_gpu for limit in against)
                reader.complain(
                    f"{who} has {key} = {as_toml(value)}, "
                    f"which readers of {names} cannot draw{pages}",
                    f"{fix} that format from this atlas",
                )
    _check_turn(reader, where, settings)
    return with_page_rules(reader, where, with_spacing(_with_alpha(settings), given))


def _limits(settings: Settings, needs: Needs) -> dict[str, list[_Limit]]:
    """By setting. A format's own limit holds unless all the pages are ones that replace it."""
    has_others = len(for_gpu(settings.image)) < len(settings.image)
    limits: dict[str, list[_Limit]] = {}
    for name in dict.fromkeys(choice.name for choice in settings.formats):
        for key, allowed in exporter(name).limits.items() if has_others else ():
            limits.setdefault(key, []).append(_Limit(name, allowed))
    for name, need in needs:
        for key, allowed in {**exporter(name).limits, **need.limits}.items():
            limits.setdefault(key, []).append(_Limit(name, allowed, is_for_gpu=True))
    return limits


def _common(limits: Sequence[_Limit]) -> list[Any]:
    first, *others = (limit.allowed for limit in limits)
    return [value for value in first if all(value in allowed for allowed in others)]


def _needs_two_alphas(limits: Sequence[_Limit]) -> bool:
    """Whether pages for the GPU can be premultiplied, and the others cannot be as they are."""
    can_be = all("premultiply" in limit.allowed for limit in limits if limit.is_for_gpu)
    return can_be and any(limit.is_for_gpu for limit in limits) and not _common(limits)


def _with_alpha(settings: Settings) -> Settings:
    """Colour under alpha 0 costs bytes, and an engine that premultiplies throws it away.

    No engine premultiplies a page for the GPU.
    """
    if settings.alpha != "auto":
        return settings
    loaded = [e for choice in settings.formats if not (e := exporter(choice.name)).is_common]
    is_unused = loaded and all(e.premultiplies for e in loaded)
    if is_unused and for_gpu(settings.image) == settings.premultiplied:
        return settings._replace(alpha="clear")
    return settings._replace(alpha="bleed") if settings.mipmaps else settings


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
