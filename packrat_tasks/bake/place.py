"""The place step: from named frames to sprites on pages."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from math import isqrt, prod
from typing import NamedTuple

from packrat_tasks.bake.stable import lock_lines, pack_to_keep, page_sizes, pins_of
from packrat_tasks.bake.waste import waste
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cache.keys import step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.config.page_rules import side_step
from packrat_tasks.exporters import exporter
from packrat_tasks.layout import LIBRARIES
from packrat_tasks.layout.cells import aligned, extruded, filling_cell
from packrat_tasks.layout.packing import amend, pack
from packrat_tasks.layout.page_size import fewest_pages, fits, raised_to, room
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place
from packrat_tasks.model.art import Animation, Frame, FrameSet, Sheet
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.limits import MAX_ALL_PAGES_PIXELS, MAX_PAGE_PIXELS, MAX_PAGES
from packrat_tasks.model.settings import Job, Settings, Variant
from packrat_tasks.model.work import Work
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.layout_lock import Lock
from packrat_tasks.parallel.ahead import with_cores
from packrat_tasks.sources.read.page_fit import layout_rules, sprite_limit

Group = tuple[int, ...]


class _Excess(NamedTuple):
    cause: str
    fix: str


_TOO_MANY_PAGES = _Excess(
    f"more than the limit of {MAX_PAGES:,} pages", "Raise `max_size`, or split the atlas"
)


class LayoutRequest(NamedTuple):
    """All that the layout code receives, and so the whole key of its cached result."""

    rules: LayoutSettings
    boxes: list[Box]
    groups: list[Group]  # of boxes to keep on one page
    stable: bool
    pins: list[tuple[int, Place]]  # where the layout lock has boxes
    widths: Mapping[int, int]  # of the lock's pages
    whole_groups: bool  # A pinned box may move, to keep its group on one page.


class Placed(NamedTuple):
    atlas: PackedAtlas
    lock_lines: list[str]
    work: Work


def oversized(job: Job, variant: Variant, frames: Sequence[Frame]) -> Iterator[Problem]:
    """A problem for each source that has a frame too large for any page."""
    settings, limit = variant.settings, sprite_limit(variant)
    if min(limit.usable_size) < 1:
        cause = f"`atlas.{variant.atlas}` leaves no room on {_limit(settings)}"
        fix = "Raise `max_size`, or lower `border` or `multiple_of`"
        if settings.power_of_two and settings.multiple_of.bit_count() > 1:
            fix = f"No power of two is a multiple of {settings.multiple_of}: drop one of the two"
        yield Problem(job.workspace.config, cause, fix)
        return
    misfits: dict[str, Frame] = {}
    for frame in frames:
        if not fits(*_size(frame, settings.align), frame.may_turn, limit.usable_size):
            misfits.setdefault(frame.source, frame)
    for frame in misfits.values():
        own = limit._replace(extrude=frame.extrude, may_turn=frame.may_turn)
        yield own.too_large_error(*frame.box[2:]).problem(frame.source)


def place(
    job: Job, variant: Variant, frames: FrameSet, lock: str | None, cache: Cache, cores: int
) -> Placed:
    """The frames on their pages, kept where the lock has them.

    A cel is one frame of one source, which several named frames may show. The search sees cels in
    the order of their sources, and tries to keep whole sheets together.
    So pages depend on no tag, unless its source is too large for one page.
    """
    settings = variant.settings
    if settings.packer == "grid" and frames.frames:
        return _place_tiles(job, variant, frames)
    lock = lock if settings.stable else None
    cels = [frame for _, frame in sorted({frame.cel: frame for frame in frames.frames}.items())]
    search = _Search(variant, frames, cels, cache)
    parsed = layout_lock.parse(job, variant.name, lock) if lock else None
    with with_cores(cores):
        layout = _within_limits(job, search, parsed)
    atlas = _atlas(variant, frames, layout, (layout.places[f.cel] for f in frames.frames))
    warnings = tuple(waste(job, variant, layout, search)) if lock and not settings.min_size else ()
    lines = lock_lines(variant.name, layout, cels, settings.align) if settings.stable else []
    return Placed(atlas, lines, Work(packed=search.has_run, warnings=warnings))


def _place_tiles(job: Job, variant: Variant, frames: FrameSet) -> Placed:
    from packrat_tasks.bake.tiles import lay_out_tiles

    layout, grid = lay_out_tiles(job, variant, frames)
    if excess := _excess(_page_sizes(variant.settings, layout)):
        raise _over_limit(job, variant, excess)
    return Placed(_atlas(variant, frames, layout, layout.places)._replace(grid=grid), [], Work())


def _atlas(
    variant: Variant, frames: FrameSet, layout: Layout, places: Iterable[Place]
) -> PackedAtlas:
    sprites = tuple(map(_sprite, frames.frames, places, repeat(variant.settings.align)))
    return PackedAtlas(
        name=variant.atlas,
        variant=variant.name,
        scale=variant.scale,
        pages=_pages(variant, layout, sprites),
        sprites=sprites,
        animations=frames.animations,
        sheets=frames.sheets,
        premultiplied=variant.settings.alpha == "premultiply",
    )


def _lay_out(options: LayoutRequest) -> Layout:
    rules, boxes, groups, stable, pins, widths, whole = options
    if pins:
        return amend(boxes, pins, widths, groups, rules, whole=whole)
    return (pack_to_keep if stable else pack)(boxes, groups, rules)


class _Search:
    """The layout code, asked only what the cache cannot answer."""

    def __init__(self, variant: Variant, frames: FrameSet, cels: list[Frame], cache: Cache) -> None:
        settings = variant.settings
        self.variant, self.has_run = variant, False
        self.boxes, self.rules = _boxes(settings, cels), layout_rules(settings)
        self._frames, self._cels, self._cache = frames, cels, cache
        self._needs_sheets = [f.name for f in settings.formats if exporter(f.name).writes_sheets]

    def run(self, lock: Lock | None) -> Layout:
        frames = self._frames
        sheets = frames.sheets if self._needs_sheets or self.variant.settings.keep_together else ()
        groups = {_cels(frames, sheet) for sheet in sheets}
        layout = self._cached(groups, lock)
        split = [s for s in sheets if len({layout.places[c].page for c in _cels(frames, s)}) > 1]
        if split and self._needs_sheets:
            raise PackratError(_too_long(s, self._needs_sheets[0], self.variant) for s in split)
        if loose := {cel for sheet in split for cel in _cels(frames, sheet)}:
            tags = {_cels(frames, animation) for animation in frames.animations}
            groups = {g for g in groups if g[0] not in loose} | {g for g in tags if g[0] in loose}
            layout = self._cached(groups, lock)
        return layout

    def _cached(self, groups: set[Group], lock: Lock | None) -> Layout:
        pins = pins_of(lock, self._cels, self.variant.settings.align) if lock else []
        options = LayoutRequest(
            self.rules,
            self.boxes,
            sorted(group for group in groups if len(group) > 1),
            self.variant.settings.stable,
            pins,
            widths=lock.widths if lock and pins else {},
            whole_groups=bool(pins and self._needs_sheets),
        )
        key = step_key("layout", LIBRARIES, options)
        if known := self._cache.get_json(key):
            return Layout(tuple(map(tuple, known[0])), tuple(Place(*at) for at in known[1]))
        layout = _lay_out(options)
        self._cache.put_json(key, layout)
        self.has_run |= len(set(pins) & set(enumerate(layout.places))) < len(self.boxes)
        return layout


def _within_limits(job: Job, search: _Search, lock: Lock | None) -> Layout:
    """The search's result. What is sure to be refused is not searched, which would be slow."""
    name, scale = job.recipe.name, search.variant.at_scale
    if lock and (excess := _excess(page_sizes(lock, search.rules))):
        path = job.workspace.shown(layout_lock.lock_path(job))
        fix = f"Restore it from version control, or run `packrat repack {name}`"
        raise PackratError([Problem(path, f"asks{scale} for {excess.cause}", fix)])
    excess = _TOO_MANY_PAGES
    if fewest_pages(search.boxes, search.rules) <= MAX_PAGES:
        layout = search.run(lock)
        if not (excess := _excess(_page_sizes(search.variant.settings, layout))):
            return layout
    raise _over_limit(job, search.variant, excess)


def _over_limit(job: Job, variant: Variant, excess: _Excess) -> PackratError:
    cause = f"`atlas.{job.recipe.name}`{variant.at_scale} needs {excess.cause}"
    return PackratError([Problem(job.workspace.config, cause, excess.fix)])


def _page_sizes(settings: Settings, layout: Layout) -> list[tuple[int, int]]:
    rules = layout_rules(settings)
    return [raised_to(settings.min_size, page, rules) for page in layout.pages]


def _excess(pages: Collection[tuple[int, int]]) -> _Excess | None:
    """The first limit that pages of these sizes are over."""
    if len(pages) > MAX_PAGES:
        return _TOO_MANY_PAGES
    width, height = max(pages, key=prod, default=(0, 0))
    if width * height > MAX_PAGE_PIXELS:
        cause = f"a page of {width}x{height}, over the limit of {MAX_PAGE_PIXELS:,} pixels"
        return _Excess(cause, f"Set `max_size` to {isqrt(MAX_PAGE_PIXELS)} or less")
    if (area := sum(map(prod, pages))) > MAX_ALL_PAGES_PIXELS:
        cause = f"pages of {area:,} pixels in all, over the limit of {MAX_ALL_PAGES_PIXELS:,}"
        return _Excess(cause, "Split the atlas, or lower `padding`, `border` or `extrude`")
    return None


def _size(frame: Frame, align: int) -> tuple[int, int]:
    return extruded(frame.box.width, frame.box.height, frame.extrude, align)


def _boxes(settings: Settings, cels: Sequence[Frame]) -> list[Box]:
    """Pictures are numbered as they come, so a repaint changes no box."""
    numbers: dict[object, int] = {}
    boxes = []
    for cel in cels:
        identity = (cel.picture, cel.extrude, cel.may_turn) if settings.alias else cel.cel
        number = numbers.setdefault(identity, len(numbers))
        boxes.append(Box(*_size(cel, settings.align), cel.may_turn, number))
    return _aligned_boxes(settings, cels, boxes) if settings.align > 1 else boxes


def _aligned_boxes(settings: Settings, cels: Sequence[Frame], boxes: list[Box]) -> list[Box]:
    """Turning puts a sprite's far edge first. With mipmaps, that edge must be aligned too."""
    align, usable, found = settings.align, room(layout_rules(settings)), []
    for cel, (width, height, may_turn, number) in zip(cels, boxes, strict=True):
        if settings.mipmaps and (cel.box.width % align or cel.box.height % align):
            may_turn = not fits(width, height, False, usable)
        cell = filling_cell((width, height), may_turn, settings.padding, align, usable)
        found.append(Box(*cell, number))
    return found


def _cels(frame_set: FrameSet, group: Sheet | Animation) -> Group:
    return tuple(sorted({frame_set.frames[position].cel for position in group.frames}))


def _sprite(frame: Frame, at: Place, align: int) -> Sprite:
    lead = aligned(frame.extrude, align)
    return Sprite(frame, at.page, at.x + lead, at.y + lead, at.turned)


def _too_long(sheet: Sheet, format_name: str, variant: Variant) -> Problem:
    return Problem(
        sheet.source,
        f"the {len(sheet.frames)} frames of `{sheet.name}`{variant.at_scale} do not fit "
        f"{_limit(variant.settings)}, and the {format_name} format needs them on one",
        'Raise `max_size`, split the source, or set numbered = "off" if they are separate stills',
    )


def _limit(settings: Settings) -> str:
    return "a page of at most {}x{}".format(*settings.max_size)


def _pages(variant: Variant, layout: Layout, sprites: Sequence[Sprite]) -> tuple[Page, ...]:
    on_page: list[list[Sprite]] = [[] for _ in layout.pages]
    for sprite in sprites:
        on_page[sprite.page].append(sprite)
    numbered = variant.settings.number_pages or len(layout.pages) > 1
    pages = (
        Page(n + 1 if numbered else None, *size, tuple(on_page[n]), variant.scale)
        for n, size in enumerate(_page_sizes(variant.settings, layout))
    )
    return tuple(_avoid_power_of_two(page, variant.settings) for page in pages)


def _avoid_power_of_two(page: Page, settings: Settings) -> Page:
    """Phaser repeats a texture whose sides are both powers of two, which blends opposite edges.

    So add a row of pixels or of blocks, unless the settings fix the page's shape.
    """
    step = side_step(settings)
    is_shaped = settings.power_of_two or settings.square or settings.multiple_of > step
    if (
        page.width.bit_count() == page.height.bit_count() == 1
        and any(exporter(choice.name).wraps for choice in settings.formats)
        and settings.extrude == "auto"
        and not (is_shaped or settings.border or settings.min_size)
        and len({sprite.covered for sprite in page.sprites}) > 1
    ):
        if page.height + step <= settings.max_size[1]:
            return page._replace(height=page.height + step)
        if page.width + step <= settings.max_size[0]:
            return page._replace(width=page.width + step)
    return page
