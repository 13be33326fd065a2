"""The layout step: from named frames to sprites on pages."""

from collections.abc import Iterator, Sequence

from packrat_tasks.errors import PackratError, Problem
from packrat_tasks.exporters import exporter
from packrat_tasks.layout import Box, Layout, Place, Rules, pack, room
from packrat_tasks.model import (
    Animation,
    Cast,
    Frame,
    Job,
    PackedAtlas,
    Page,
    Recipe,
    Settings,
    Sheet,
    Sprite,
)
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import step_key

Group = tuple[int, ...]


def oversized(job: Job, frames: Sequence[Frame]) -> Iterator[Problem]:
    """A problem for each source that has a frame too large for any page."""
    settings = job.recipe.settings
    most_width, most_height = room(_rules(settings))
    if min(most_width, most_height) < 1:
        cause = f"`atlas.{job.recipe.name}` leaves no room on {_limit(settings)}"
        mend = "Raise `max_size`, or lower `border` or `multiple_of`"
        if settings.power_of_two and settings.multiple_of.bit_count() > 1:
            mend = f"No power of two is a multiple of {settings.multiple_of}: drop one of the two"
        yield Problem(job.workspace.config, cause, mend)
        return
    told: set[str] = set()
    for frame in frames:
        width, height = _size(frame)
        fits = width <= most_width and height <= most_height
        fits_turned = frame.may_turn and height <= most_width and width <= most_height
        if not (fits or fits_turned or frame.source in told):
            told.add(frame.source)
            cause = f"a sprite of {frame.box.width}x{frame.box.height}"
            cause += f" ({width}x{height} once extruded)" if frame.extrude else ""
            cause += f" does not fit {_limit(settings)}"
            if (most_width, most_height) != settings.max_size:
                cause += f", whose border and shape leave {most_width}x{most_height}"
            yield Problem(frame.source, cause, "Raise `max_size`, or make the art smaller")


def place(recipe: Recipe, cast: Cast, cache: Cache) -> tuple[PackedAtlas, bool]:
    """The frames on their pages, and whether a search had to run.

    The search sees cels in the order of their sources, and tries to keep whole sheets together.
    So pages depend on no tag, unless its source is too large for one page.
    """
    settings = recipe.settings
    boxes, rules = _boxes(settings, cast.frames), _rules(settings)
    needs_sheets = [f.name for f in settings.formats if exporter(f.name).writes_sheets]
    sheets = cast.sheets if needs_sheets or settings.keep_together else ()
    groups = {_cels(cast, sheet) for sheet in sheets}
    layout, searched = _search(boxes, groups, rules, cache)

    torn = [s for s in sheets if len({layout.places[cel].page for cel in _cels(cast, s)}) > 1]
    if torn and needs_sheets:
        raise PackratError(_too_long(sheet, needs_sheets[0], settings) for sheet in torn)
    if loose := {cel for sheet in torn for cel in _cels(cast, sheet)}:
        animations = {_cels(cast, animation) for animation in cast.animations}
        groups = {g for g in groups if g[0] not in loose} | {g for g in animations if g[0] in loose}
        layout, searched_again = _search(boxes, groups, rules, cache)
        searched |= searched_again

    sprites = tuple(_sprite(frame, layout.places[frame.cel]) for frame in cast.frames)
    pages = _pages(recipe, layout, sprites)
    return PackedAtlas(recipe.name, pages, sprites, cast.animations, cast.sheets), searched


def _search(
    boxes: list[Box], groups: set[Group], rules: Rules, cache: Cache
) -> tuple[Layout, bool]:
    ordered = sorted(group for group in groups if len(group) > 1)
    key = step_key("layout", rules, boxes, ordered)
    if known := cache.get_json(key):
        return Layout(known[0], tuple(Place(*fields) for fields in known[1])), False
    layout = pack(boxes, ordered, rules)
    cache.put_json(key, layout)
    return layout, True


def _rules(settings: Settings) -> Rules:
    return Rules(*settings.max_size, *(getattr(settings, field) for field in Rules._fields[2:]))


def _size(frame: Frame) -> tuple[int, int]:
    return frame.box.width + 2 * frame.extrude, frame.box.height + 2 * frame.extrude


def _boxes(settings: Settings, frames: Sequence[Frame]) -> list[Box]:
    """A box for each cel. Pictures are numbered as they come, so a repaint changes no box."""
    numbers: dict[object, int] = {}
    boxes = []
    for cel, frame in sorted({frame.cel: frame for frame in frames}.items()):
        identity = (frame.picture, frame.extrude, frame.may_turn) if settings.alias else cel
        boxes.append(Box(*_size(frame), frame.may_turn, numbers.setdefault(identity, len(numbers))))
    return boxes


def _cels(cast: Cast, group: Sheet | Animation) -> Group:
    return tuple(sorted({cast.frames[position].cel for position in group.frames}))


def _sprite(frame: Frame, at: Place) -> Sprite:
    return Sprite(frame, at.page, at.x + frame.extrude, at.y + frame.extrude, at.turned)


def _too_long(sheet: Sheet, format_name: str, settings: Settings) -> Problem:
    return Problem(
        sheet.source,
        f"the {len(sheet.frames)} frames of `{sheet.name}` do not fit {_limit(settings)}, "
        f"and the {format_name} format needs them on one",
        "Raise `max_size`, or split the source",
    )


def _limit(settings: Settings) -> str:
    return "a page of at most {}x{}".format(*settings.max_size)


def _pages(recipe: Recipe, layout: Layout, sprites: Sequence[Sprite]) -> tuple[Page, ...]:
    on_page: list[list[Sprite]] = [[] for _ in layout.pages]
    for sprite in sprites:
        on_page[sprite.page].append(sprite)
    numbered = recipe.settings.number_pages or len(layout.pages) > 1
    return tuple(
        Page(f"{recipe.name}_{n + 1}" if numbered else recipe.name, *size, tuple(on_page[n]))
        for n, size in enumerate(layout.pages)
    )
