"""Sizes that a descriptor gets wrong and engines let pass. The page's pixels show which matter."""

from math import isclose

from PIL import Image

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.raster import crop
from packrat_tasks.model.geometry import Rect, between, union
from packrat_tasks.unpack.fields import quoted
from packrat_tasks.unpack.records import Frame, Page


def check_stated_size(page: Page, image: Image.Image) -> None:
    """Engines ignore it, but for Spine, which stretches the image to it.

    An image of the same shape at another size is most likely that of another scale variant.
    """
    if not page.size or min(page.size[1]) < 1:  # Old Spine writes 0, 0.
        return
    field, (width, height) = page.size
    _, _, right, bottom = image.getbbox() or (0, 0, 0, 0)
    if right <= width <= image.width and bottom <= height <= image.height:
        return  # At most, clear pixels were added.
    across, down = image.width / width, image.height / height
    is_scaled = isclose(across, down, rel_tol=0.05) and not isclose(across, 1, rel_tol=0.05)
    if is_scaled or page.by_spine:
        cause = f"is {width}x{height}, but the image is {image.width}x{image.height}"
        field.refuse(cause, "Use the image that was made with this descriptor, or correct it")


def check_on_page(frame: Frame, image: Image.Image) -> None:
    """Past the page, some engines draw nothing and others repeat its edge, which must be clear."""
    left, top, right, bottom = frame.covered.edges
    width, height = image.size
    edges = [(width - 1, top, width, bottom)] * (right > width)
    edges += [(left, height - 1, right, height)] * (bottom > height)
    if left >= width or top >= height or any(crop(image, edge).getbbox() for edge in edges):
        cause = f"reaches ({right}, {bottom}), beyond the image of {width}x{height}"
        frame.place.refuse(cause, "Correct it, or use the image that was made with it")


def grown(frame: Frame, visible: tuple[int, int, int, int]) -> Frame:
    """With room for these edges of its box, as engines draw what lies outside the original too."""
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


def growth_warning(old: Frame, new: Frame) -> Problem:
    corner = new.box.x - old.box.x, new.box.y - old.box.y
    return Problem(
        str(old.place.file),
        f"the frame {quoted(old.name)} has art outside its {old.size[0]}x{old.size[1]} pixels, "
        f"so it grew to {new.size[0]}x{new.size[1]}, with its old corner at {corner}",
        "Check where the game places it",
    )
