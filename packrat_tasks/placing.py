"""The layout step: from named frames to sprites on pages."""

from collections.abc import Iterator, Sequence

from packrat_tasks.errors import Problem
from packrat_tasks.layout import Box, Layout, Place, Rules, pack, room
from packrat_tasks.model import Animation, Frame, Job, PackedAtlas, Page, Recipe, Settings, Sprite
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import step_key


def oversized(job: Job, frames: Sequence[Frame]) -> Iterator[Problem]:
    """A problem for each source that has a frame too large for any page."""
    settings = job.recipe.settings
    most_width, most_height = room(_rules(settings))
    limit = "a page of at most {}x{}".format(*settings.max_size)
    if min(most_width, most_height) < 1:
        cause = f"`atlas.{job.recipe.name}` leaves no room on {limit}"
        mend = "Raise `max_size`, or change `border`, `multiple_of` or `power_of_two`"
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
            cause += f" does not fit {limit}"
            if (most_width, most_height) != settings.max_size:
                cause += f", whose border and shape leave {most_width}x{most_height}"
            yield Problem(frame.source, cause, "Raise `max_size`, or make the art smaller")


def place(
    recipe: Recipe, frames: Sequence[Frame], animations: Sequence[Animation], cache: Cache
) -> tuple[PackedAtlas, bool]:
    """The frames on their pages, and whether a search had to run."""
    settings = recipe.settings
    boxes, rules = _boxes(settings, frames), _rules(settings)
    groups = [animation.frames for animation in animations if settings.keep_together]
    key = step_key("layout", rules, boxes, groups)
    if known := cache.get_json(key):
        layout = Layout(known[0], tuple(Place(*fields) for fields in known[1]))
    else:
        layout = pack(boxes, groups, rules)
        cache.put_json(key, layout)

    sprites = tuple(
        Sprite(frame, at.page, at.x + frame.extrude, at.y + frame.extrude, at.turned)
        for frame, at in zip(frames, layout.places, strict=True)
    )
    pages = _pages(recipe, layout, sprites)
    return PackedAtlas(recipe.name, pages, sprites, tuple(animations)), not known


def _rules(settings: Settings) -> Rules:
    return Rules(*settings.max_size, *(getattr(settings, field) for field in Rules._fields[2:]))


def _size(frame: Frame) -> tuple[int, int]:
    return frame.box.width + 2 * frame.extrude, frame.box.height + 2 * frame.extrude


def _boxes(settings: Settings, frames: Sequence[Frame]) -> list[Box]:
    """Pictures are numbered as they come, so that a repaint gives the very same boxes."""
    numbers: dict[object, int] = {}
    boxes = []
    for position, frame in enumerate(frames):
        identity = (frame.picture, frame.extrude, frame.may_turn) if settings.alias else position
        boxes.append(Box(*_size(frame), frame.may_turn, numbers.setdefault(identity, len(numbers))))
    return boxes


def _pages(recipe: Recipe, layout: Layout, sprites: Sequence[Sprite]) -> tuple[Page, ...]:
    on_page: list[list[Sprite]] = [[] for _ in layout.pages]
    for sprite in sprites:
        on_page[sprite.page].append(sprite)
    numbered = recipe.settings.number_pages or len(layout.pages) > 1
    return tuple(
        Page(f"{recipe.name}_{n + 1}" if numbered else recipe.name, *size, tuple(on_page[n]))
        for n, size in enumerate(layout.pages)
    )
