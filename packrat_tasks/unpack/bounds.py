"""Checking a descriptor's sizes against its page.

Engines tolerate many wrong sizes, so a mismatch counts only where it affects visible pixels.
"""

from math import isclose

from PIL import Image

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.raster import crop
from packrat_tasks.descriptors.fields import quoted
from packrat_tasks.descriptors.records import ParsedFrame, ParsedPage
from packrat_tasks.model.geometry import Rect, between, union


def check_stated_size(page: ParsedPage, image: Image.Image) -> None:
    """Fail if the page's size in the descriptor shows that the image is the wrong one.

    An image of the same shape at another size most likely belongs to another variant. Other
    differences matter only to Spine, which stretches the image to the stated size.
    """
    if not page.size or min(page.size[1]) < 1:  # Old Spine writes 0, 0.
        return
    field, (width, height) = page.size
    _, _, right, bottom = image.getbbox() or (0, 0, 0, 0)
    if right <= width <= image.width and bottom <= height <= image.height:
        return  # The image only has extra transparent pixels.
    across, down = image.width / width, image.height / height
    is_scaled = isclose(across, down, rel_tol=0.05) and not isclose(across, 1, rel_tol=0.05)
    if is_scaled or page.spine_format:
        cause = f"is {width}x{height}, but the image is {image.width}x{image.height}"
        field.fail(cause, "Use the image that was made with this descriptor, or correct it")


def check_on_page(frame: ParsedFrame, image: Image.Image) -> None:
    """A frame may overhang the page only at a transparent edge, as some engines repeat edges."""
    left, top, right, bottom = frame.covered.edges
    width, height = image.size
    edges = [(width - 1, top, width, bottom)] * (right > width)
    edges += [(left, height - 1, right, height)] * (bottom > height)
    if left >= width or top >= height or any(crop(image, edge).getbbox() for edge in edges):
        cause = f"reaches ({right}, {bottom}), beyond the image of {width}x{height}"
        frame.field.fail(cause, "Correct it, or use the image that was made with it")


def grow(frame: ParsedFrame, visible: tuple[int, int, int, int]) -> ParsedFrame:
    """Enlarge a frame to hold the `visible` part of its box, since engines draw all of that."""
    room = union([Rect(0, 0, *frame.size), between(*visible).moved(frame.box.x, frame.box.y)])
    (old_width, old_height), (x, y, width, height) = frame.size, room
    if (width, height) == frame.size:
        return frame
    if frame.pivot:
        across, down = frame.pivot
        pivot = (across * old_width - x) / width, (down * old_height - y) / height
        frame = frame._replace(pivot=pivot)
    if frame.borders:
        left, top, right, bottom = frame.borders
        centre = between(left, top, old_width - right, old_height - bottom).moved(-x, -y)
        frame = frame._replace(borders=centre.margins(width, height))
    return frame._replace(box=frame.box.moved(-x, -y), size=(width, height))


def growth_warning(old: ParsedFrame, new: ParsedFrame) -> Problem:
    corner = new.box.x - old.box.x, new.box.y - old.box.y
    return Problem(
        str(old.field.file),
        f"the frame {quoted(old.name)} has art outside its {old.size[0]}x{old.size[1]} pixels, "
        f"so it grew to {new.size[0]}x{new.size[1]}, with its old corner at {corner}",
        "Check where the game places it",
    )
