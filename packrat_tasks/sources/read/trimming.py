"""Trimming: from decoded frames to the pictures that are packed."""

from collections.abc import Callable, Iterable, Iterator

from PIL import Image

from packrat_tasks.base.raster import Pixels, crop, visible_mask
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.geometry import Rect, Size, between, union
from packrat_tasks.model.source_info import TrimmedFrame
from packrat_tasks.sources.decode.parts import TimedImage
from packrat_tasks.sources.read.options import ReadOptions

_ONE_PIXEL = Rect(0, 0, 1, 1)
_BLANK = Pixels(1, bytes(4))

_SizeCheck = Callable[[int, int], None]  # raises if a width and a height are too large
_Trimmed = tuple[Rect, Pixels | None, int | None]  # a box, its pixels unless blank, and a duration


def trim_frames(
    frames: Iterable[TimedImage], options: ReadOptions, check: _SizeCheck
) -> Iterator[tuple[TrimmedFrame, Pixels]]:
    """Yield each trimmed frame with its pixels. Its size is checked before they are copied."""
    trim = _with_one_box if options.trim == "shared" else _with_own_boxes
    for box, pixels, duration in trim(frames, options, check):
        if pixels:
            is_solid = options.finds_solid and not pixels.data[3::4].strip(b"\xff")
            yield TrimmedFrame(box, picture_hash(pixels), duration, "", is_solid), pixels
        else:
            check(box.width, box.height)
            picture = blank_picture() + f"-{box.width}x{box.height}" * (box != _ONE_PIXEL)
            blank = Pixels(box.width, bytes(4 * box.width * box.height))
            yield TrimmedFrame(box, picture, duration), blank


def blank_picture() -> str:
    """How the name of a blank frame's picture starts, whatever its size."""
    return picture_hash(_BLANK)


def is_blank(frame: TrimmedFrame) -> bool:
    return frame.picture.startswith(blank_picture())  # The hashes of its maps may follow.


def _with_own_boxes(
    frames: Iterable[TimedImage], options: ReadOptions, check: _SizeCheck
) -> Iterator[_Trimmed]:
    for frame, duration in frames:
        if isinstance(options.trim, Rect):
            box: Rect | None = options.trim
        else:
            box = _visible_box(frame, options) if options.trim else Rect(0, 0, *frame.size)
            if box and options.fits_triangle and box[2:] != frame.size and options.trim is True:
                box = _with_room_for_triangle(frame, box, options)
            box = box and evened(box, frame.size, options)
        if box:
            check(box.width, box.height)
            yield box, _pixels_in(frame, box, options), duration
        else:
            yield _blank_box(frame.size, options), None, duration


def _with_room_for_triangle(frame: Image.Image, box: Rect, options: ReadOptions) -> Rect:
    from packrat_tasks.meshes.masks import mask_of
    from packrat_tasks.meshes.one_triangle import box_with_room

    box = box_with_room(box, mask_of(Pixels(frame.width, frame.tobytes()), options.alpha_threshold))
    return _snapped(box, frame.size, options.trim_step)


def _with_one_box(
    frames: Iterable[TimedImage], options: ReadOptions, check: _SizeCheck
) -> Iterator[_Trimmed]:
    """The box is known only after the last frame, so the others wait, cropped to save memory."""
    waiting: list[tuple[Rect, Pixels, int | None]] = []
    distinct: dict[Pixels, Pixels] = {}
    visible: list[Rect] = []
    size = (1, 1)
    for frame, duration in frames:
        size = frame.size
        if own := _visible_box(frame, options):
            check(own.width, own.height)
            visible.append(own)
        edges = frame.getbbox(alpha_only=not options.keep_hidden_colour)
        bounds = between(*edges) if edges else _ONE_PIXEL
        pixels = _pixels_in(frame, bounds, options)
        waiting.append((bounds, distinct.setdefault(pixels, pixels), duration))
    box = evened(union(visible), size, options) if visible else None
    for bounds, pixels, duration in waiting:
        if box and box != bounds:
            grown = crop(pixels.image(), box.moved(-bounds.x, -bounds.y).edges)
            pixels = Pixels(box.width, grown.tobytes())
        yield (box, pixels, duration) if box else (_blank_box(size, options), None, duration)


def _visible_box(frame: Image.Image, options: ReadOptions) -> Rect | None:
    """The box around all pixels above the alpha threshold, and any hidden colour that is kept."""
    if threshold := options.alpha_threshold:
        table = [255 * options.keep_hidden_colour, *[0] * threshold, *[255] * (255 - threshold)]
        mask = frame.getchannel("A").point(table)
        frame = Image.composite(frame, Image.new("RGBA", frame.size), mask) if table[0] else mask
    edges = frame.getbbox(alpha_only=not options.keep_hidden_colour)
    if not edges:
        return None
    box = between(*edges)
    if margin := options.trim_margin:
        left, top, right, bottom = (min(margin, room) for room in box.margins(*frame.size))
        box = Rect(box.x - left, box.y - top, box.width + left + right, box.height + top + bottom)
    return _snapped(box, frame.size, options.trim_step)


def _blank_box(size: Size, options: ReadOptions) -> Rect:
    """One pixel and its margin, in the top left corner."""
    width, height = (min(1 + 2 * options.trim_margin, side) for side in size)
    return evened(Rect(0, 0, width, height), size, options)


def evened(box: Rect, size: Size, options: ReadOptions) -> Rect:
    """With `trim_even`, the box grown so that an even number of columns and of rows is cut.

    It grows at the left or top, as in TexturePacker, unless that side is on a mipmap's grid.
    """
    if not options.trim_even:
        return box
    step = options.trim_step

    def span(start: int, length: int, whole: int) -> tuple[int, int]:
        if (whole - length) % 2 == 0:
            return start, length
        if start + length < whole and (step > 1 or not start):
            return start, length + 1
        return start - step, length + step  # Only an odd step can have left an odd cut here.

    (x, width), (y, height) = span(box.x, box.width, size[0]), span(box.y, box.height, size[1])
    return Rect(x, y, width, height)


def _snapped(box: Rect, size: Size, step: int) -> Rect:
    """With mipmaps, all the frames of an animation must average the same squares of pixels."""
    left, top, right, bottom = box.edges
    right, bottom = min(right + -right % step, size[0]), min(bottom + -bottom % step, size[1])
    return between(left - left % step, top - top % step, right, bottom)


def picture_hash(pixels: Pixels) -> str:
    return f"{pixels.width}-{digest(pixels.data)}"


def _pixels_in(frame: Image.Image, box: Rect, options: ReadOptions) -> Pixels:
    """Copy part of a frame. Transparent pixels become black, unless their colour is kept."""
    (x, y, width, height), size = box, frame.size
    if 2 * width * height < size[0] * size[1]:  # Crop first, so that the mask is small.
        frame, x, y, size = crop(frame, box.edges), 0, 0, (width, height)
    if not options.keep_hidden_colour and 0 in (alpha := frame.tobytes("raw", "A")):
        part = Image.new("RGBA", (width, height))
        part.paste(frame, (-x, -y, size[0] - x, size[1] - y), visible_mask(size, alpha))
    elif (x, y, width, height) == (0, 0, *size):
        part = frame
    else:
        part = crop(frame, (x, y, x + width, y + height))
    return Pixels(width, part.tobytes())
