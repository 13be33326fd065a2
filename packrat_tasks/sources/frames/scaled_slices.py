"""Scaling sizes, nine-slice centres and Aseprite slices to a variant's scale."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from math import floor

from packrat_tasks.model.art import Frame
from packrat_tasks.model.geometry import Rect, Size, between, scaled
from packrat_tasks.model.tags import Lines, Margins, Markup, NinePatch, SliceKey


def scaled_frame(frame: Frame, factor: float) -> Frame:
    """The box and picture are already scaled, and the pivot is a fraction, so they stay."""
    new = scaled(frame.width, factor), scaled(frame.height, factor)
    centre = frame.centre and scaled_centre(frame.centre, (frame.width, frame.height), new, factor)
    patch = frame.patch and _scaled_patch(frame.patch, new, factor)
    return frame._replace(width=new[0], height=new[1], centre=centre, patch=patch)


def scaled_centre(centre: Rect, old: Size, new: Size, factor: float) -> Rect:
    borders = centre.margins(*old)
    left, right = _scaled_margins(borders[::2], new[0], factor)
    top, bottom = _scaled_margins(borders[1::2], new[1], factor)
    return between(left, top, new[0] - right, new[1] - bottom)


def scaled_parts(
    size: Size, centre: Rect | None, keys: Iterable[SliceKey], factor: float
) -> list[tuple[Rect, Rect]]:
    """The old and new rectangles of the parts to scale separately, in drawing order.

    Engines stretch the parts of a nine-slice, so any colour from a neighbouring part would be
    smeared across them. The frame's own centre comes last, as a slice's centre may round
    differently.
    """
    if not centre:
        return []
    whole, new = Rect(0, 0, *size), Rect(0, 0, *(scaled(side, factor) for side in size))
    middle = centre, scaled_centre(centre, size, new[2:], factor)
    parts = list(_nine_parts(whole, new, *middle))
    for old in keys:
        key = _scaled_key(old, size, factor)
        if old.center and key.center:
            centres = old.center.moved(*old.bounds[:2]), key.center.moved(*key.bounds[:2])
            if min(*old.bounds.margins(*size), *old.center.margins(*old.bounds[2:])) >= 0:
                parts += _nine_parts(old.bounds, key.bounds, *centres)
    return [*dict.fromkeys(part for part in parts if part != middle), middle]


def _nine_parts(old: Rect, new: Rect, centre: Rect, moved: Rect) -> Iterator[tuple[Rect, Rect]]:
    def parts(bounds: Rect, middle: Rect) -> Iterator[Rect]:
        outer, inner = bounds.edges, middle.edges
        spans = (pairwise((outer[n], inner[n], inner[n + 2], outer[n + 2])) for n in (0, 1))
        return (between(x[0], y[0], x[1], y[1]) for x, y in product(*spans))

    pairs = zip(parts(old, centre), parts(new, moved), strict=True)
    return ((before, after) for before, after in pairs if min(*before[2:], *after[2:]) > 0)


def _scaled_margins(margins: Margins, length: int, factor: float) -> Margins:
    """Equal margins stay equal. They shrink if needed, to leave a pixel between them."""
    near, far = (scaled(max(0, margin), factor) for margin in margins)
    near = min(near, max(0, length - 1 - min(far, (length - 1) // 2)))
    return near, min(far, length - near - 1)


def _scaled_patch(patch: NinePatch, new: Size, factor: float) -> NinePatch:
    def both(lines: Lines) -> Lines:
        across, down = lines
        across = across and _scaled_margins(across, new[0], factor)
        return across, down and _scaled_margins(down, new[1], factor)

    return NinePatch(*map(both, patch))


def scaled_markup(markup: Markup, size: Size, factor: float) -> Markup:
    slices = (
        item._replace(keys=tuple(_scaled_key(key, size, factor) for key in item.keys))
        for item in markup.slices
    )
    return markup._replace(slices=tuple(slices))


def _scaled_key(old: SliceKey, size: Size, factor: float) -> SliceKey:
    across, down = (scaled(side, factor) / side for side in size)

    def point(x: int, y: int) -> tuple[int, int]:
        return floor(x * across + 0.5), floor(y * down + 0.5)

    def span(bounds: Rect, axis: int) -> tuple[int, int]:
        """A start and a length. A span that would vanish keeps the pixel under its middle."""
        near, far = bounds.edges[axis], bounds.edges[axis + 2]
        start, end = point(near, near)[axis], point(far, far)[axis]
        if start == end and near < far:
            return floor((near + far) / 2 * (across, down)[axis]), 1
        return start, end - start

    x, y = old.bounds[:2]
    (left, width), (top, height) = span(old.bounds, 0), span(old.bounds, 1)
    centre = old.center
    if centre and min(*centre[2:], width, height) > 0:
        centre = scaled_centre(centre, old.bounds[2:], (width, height), factor)
    elif centre:
        centre = Rect(0, 0, 0, 0)  # An empty centre stays empty.
    pivot = old.pivot and point(x + old.pivot[0], y + old.pivot[1])
    pivot = pivot and (pivot[0] - left, pivot[1] - top)
    return SliceKey(old.frame, Rect(left, top, width, height), centre, pivot)
