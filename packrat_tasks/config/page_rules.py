"""Settings of pages that depend on one another: `min_size`, and those of a grid and of the GPU."""

from collections.abc import Collection
from math import lcm
from typing import Any

from packrat_tasks.config.images import for_gpu
from packrat_tasks.config.tables import TableReader
from packrat_tasks.exporters import exporter
from packrat_tasks.model.settings import Settings
from packrat_tasks.pages.encode import BLOCK

_TEXEL = 4  # the side of one texel of mipmap level 2, in the page's pixels


def side_step(settings: Settings) -> int:
    """What the image types and mipmaps need a page's sides to be multiples of."""
    return BLOCK if settings.mipmaps or for_gpu(settings.image) else 1


def with_spacing(settings: Settings, given: Collection[str]) -> Settings:
    """Unset keys keep sprites out of each other's blocks and, with mipmaps, texels.

    Filtering reads one texel beyond a sprite's edge, so each sprite needs one of its own there.
    """
    if (step := side_step(settings)) == 1:
        return settings
    unset: dict[str, Any] = {"padding": BLOCK} if settings.align % BLOCK == 0 else {}
    if settings.mipmaps:
        unset = {"align": _TEXEL, "padding": 2 * _TEXEL}
        if settings.power_of_two and any(exporter(c.name).wraps for c in settings.formats):
            unset["border"] = _TEXEL
    followed = {key: value for key, value in unset.items() if key not in given}
    return settings._replace(multiple_of=lcm(settings.multiple_of, step), **followed)


def with_page_rules(reader: TableReader, where: str, settings: Settings) -> Settings:
    """A grid turns off whatever would move, shrink or share its cells."""
    if settings.min_size:
        _check_min_size(reader, where, settings, settings.min_size)
    if settings.packer != "grid":
        return settings
    for rule in settings.sprite:
        for key, plain in (("trim", False), ("rotate", False), ("extrude", settings.extrude)):
            if rule.values.get(key, plain) != plain:
                reader.complain(
                    f"in `{where}`, the rule for {', '.join(rule.match)} sets `{key}`, "
                    "but the cells of a grid are all alike",
                    f"Drop `{key}` from the rule",
                )
    return settings._replace(trim=False, rotate=False, alias=False, stable=False)


def _check_min_size(
    reader: TableReader, where: str, settings: Settings, least: tuple[int, int]
) -> None:
    from packrat_tasks.layout.page_size import raised_to
    from packrat_tasks.layout.records import LayoutSettings

    shape = LayoutSettings(
        power_of_two=settings.power_of_two, square=settings.square, multiple_of=settings.multiple_of
    )
    (width, height), (across, down) = raised_to(least, (1, 1), shape), settings.max_size
    if width > across or height > down:
        reader.complain(
            f"the `min_size` of `{where}` needs a page of {width}x{height}, "
            f"but its `max_size` is {across}x{down}",
            "Lower `min_size`, or raise `max_size`",
        )
