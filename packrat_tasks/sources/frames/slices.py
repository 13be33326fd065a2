"""A frame's pivot and nine-slice centre, for formats that have no slices.

Each comes from the first slice in the file that has one at that frame.
"""

from collections.abc import Iterator

from packrat_tasks.model.geometry import Rect, Size, between
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import SliceKey


def pivot_of(info: SourceInfo, frame: int) -> tuple[float, float] | None:
    for key in active_keys(info, frame):
        if key.pivot:
            x, y = key.bounds.x + key.pivot[0], key.bounds.y + key.pivot[1]
            return x / info.width, y / info.height
    return None


def centre_of(info: SourceInfo, frame: int) -> Rect | None:
    for key in active_keys(info, frame):
        if key.center:
            left, top, right, bottom = key.center.moved(key.bounds.x, key.bounds.y).edges
            right, bottom = min(right, info.width), min(bottom, info.height)
            centre = between(max(left, 0), max(top, 0), right, bottom)
            if centre.width > 0 and centre.height > 0:
                return centre
    return None


def inside_borders(borders: tuple[int, int, int, int], size: Size) -> Rect | None:
    """The centre that a rule's `nine_slice` leaves, if it leaves one."""
    left, top, right, bottom = borders
    centre = between(left, top, size[0] - right, size[1] - bottom)
    return centre if min(centre[2:]) > 0 else None


def active_keys(info: SourceInfo, frame: int) -> Iterator[SliceKey]:
    slices = info.markup.slices if info.markup else ()
    return filter(None, (item.key_at(frame) for item in slices))
