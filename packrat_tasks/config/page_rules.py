"""Settings of pages that depend on one another: `min_size`, and those of a grid."""

from packrat_tasks.config.tables import TableReader
from packrat_tasks.model.settings import Settings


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
