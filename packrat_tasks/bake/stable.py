"""Between a layout lock and the layout code: which places to ask for, and the lock that results."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import isqrt, prod

from packrat_tasks.cache.keys import digest
from packrat_tasks.layout.cells import aligned
from packrat_tasks.layout.packing import pack
from packrat_tasks.layout.page_size import room
from packrat_tasks.layout.records import Box, Layout, LayoutSettings, Place
from packrat_tasks.model.art import Frame
from packrat_tasks.model.maps import JOINER
from packrat_tasks.outputs.layout_lock import Entry, Lock, lines_of

_HASH_DIGITS = 8
_NARROW_ENOUGH = 256
_MOST_AREA_FOR_NARROWNESS = 1.03


def pack_to_keep(
    boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: LayoutSettings
) -> Layout:
    """A first layout. An edit rewrites whole rows, so a lone page is made tall if that is cheap."""
    layout = pack(boxes, groups, rules)
    if len(layout.pages) != 1 or rules.square:
        return layout
    area = prod(layout.pages[0])
    narrow = rules._replace(max_width=max(_NARROW_ENOUGH, isqrt(area // 2)))
    if layout.pages[0][0] <= narrow.max_width or max(b.width for b in boxes) > room(narrow)[0]:
        return layout
    tall = pack(boxes, groups, narrow)
    cheap = len(tall.pages) == 1 and prod(tall.pages[0]) <= area * _MOST_AREA_FOR_NARROWNESS
    return tall if cheap else layout


def pins_of(lock: Lock, cels: Sequence[Frame], align: int) -> list[tuple[int, Place]]:
    """The earlier, aligned places of the cels that have kept their size, in order of priority.

    Of those that shared a rectangle, one that was repainted comes last, and so moves out.
    Likewise a cel that is extruded further gives way to its neighbours.
    """
    by_name = {cel.cel_name: cel for cel in cels}
    named = ((by_name.get((entry.name, entry.number)), entry) for entry in lock.entries)
    kept = [(cel, e) for cel, e in named if cel and cel.box[2:] == (e.width, e.height)]
    kept.sort(key=lambda pair: (_is_repainted(*pair), pair[0].extrude))
    leads = ((cel, entry, aligned(cel.extrude, align)) for cel, entry in kept)
    return [
        (cel.cel, Place(entry.page, entry.x - lead, entry.y - lead, entry.turned))
        for cel, entry, lead in leads
        if entry.x % align == entry.y % align == 0
    ]


def page_sizes(lock: Lock, rules: LayoutSettings) -> list[tuple[int, int]]:
    """The pages that a lock asks for. A place beyond the largest page never holds, so asks none."""
    sizes: dict[int, tuple[int, int]] = {}
    for entry in lock.entries:
        across, down = (entry.height, entry.width) if entry.turned else (entry.width, entry.height)
        right, bottom = entry.x + across, entry.y + down
        if right <= rules.max_width and bottom <= rules.max_height:
            written = min(lock.widths.get(entry.page, 0), rules.max_width)
            width, height = sizes.get(entry.page, (written, 0))
            sizes[entry.page] = max(width, right), max(height, bottom)
    return list(sizes.values())


def lock_lines(variant: str, layout: Layout, cels: Sequence[Frame], align: int) -> list[str]:
    return lines_of(variant, (width for width, _ in layout.pages), _entries(layout, cels, align))


def pictures_in_lock(pictures: Sequence[str], lock: str | None) -> list[tuple[int, str]]:
    """The frames, by number, whose very pixels this lock or the next can depend on."""
    counts, written = Counter(pictures), set(re.findall(r"shared\s+(\w+)", lock or ""))
    return [(n, p) for n, p in enumerate(pictures) if counts[p] > 1 or _short_hash(p) in written]


def _entries(layout: Layout, cels: Sequence[Frame], align: int) -> Iterator[Entry]:
    sharers = Counter(layout.places)
    for cel, at in zip(cels, layout.places, strict=True):
        lead = aligned(cel.extrude, align)
        place = (at.page, at.x + lead, at.y + lead, cel.box.width, cel.box.height)
        shared = _short_hash(cel.picture) if sharers[at] > 1 else None
        yield Entry(*cel.cel_name, *place, at.turned, shared)


def _is_repainted(cel: Frame, entry: Entry) -> bool:
    """The lock can tell only of a cel that shared its rectangle."""
    return entry.shared not in (None, _short_hash(cel.picture))


def _short_hash(picture: str) -> str:
    """It covers the colours, every map, and the size that ends a blank picture's name."""
    is_plain = JOINER not in picture and picture.count("-") == 1
    return (picture if is_plain else digest(picture.encode()))[-_HASH_DIGITS:]
