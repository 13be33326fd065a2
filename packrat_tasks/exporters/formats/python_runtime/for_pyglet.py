"""Frames for pyglet 2.1, where y points up."""

import io
from weakref import WeakKeyDictionary

import pyglet

from packrat_tasks.exporters.formats.python_runtime.contents import SliceName
from packrat_tasks.exporters.formats.python_runtime.pixels import Pixels
from packrat_tasks.exporters.formats.python_runtime.records import Entry, Shape

TEXTURES: "WeakKeyDictionary[Pixels, pyglet.image.Texture]" = WeakKeyDictionary()


def decode_page(name: str, data: bytes) -> Pixels:
    texture = pyglet.image.load(name, io.BytesIO(data)).get_texture()
    # Each system's decoder has its own order of channels, but a texture reads back as RGBA.
    pixels = texture.get_image_data().get_bytes("RGBA", -4 * texture.width)
    page = Pixels(texture.width, texture.height, pixels)
    TEXTURES[page] = texture
    return page


def texture_of(page: Pixels) -> "pyglet.image.Texture":
    if page not in TEXTURES:
        image = pyglet.image.ImageData(page.width, page.height, "RGBA", page.data, -4 * page.width)
        TEXTURES[page] = image.get_texture()
    return TEXTURES[page]


class Frame(Shape):
    """`image` is a region of the page, anchored at the pivot, so that sprites share a batch.

    Without a pivot, a frame is placed by its untrimmed bottom left.
    """

    def __init__(self, page: Pixels, entry: Entry, flip_x: bool, flip_y: bool) -> None:
        super().__init__(entry, flip_x, flip_y, origin=(0, 1))
        x, y, width, height = entry.covered
        region = texture_of(page).get_region(x, page.height - y - height, width, height)
        if entry.turned:  # pyglet flips before it rotates.
            self.image = region.get_transform(flip_y, flip_x, 270)
        else:
            self.image = region.get_transform(flip_x, flip_y)
        self.image.anchor_x = self.pivot[0] - self.kept.x
        self.image.anchor_y = self.kept.y + self.kept.height - self.pivot[1]

    def hitbox(
        self, name: SliceName, x: float, y: float, scale: float = 1
    ) -> tuple[float, float, float, float] | None:
        """The left, bottom, width and height of a slice of the frame as drawn at x, y.

        None if this frame lacks it.
        """
        if not (box := self.slices.get(name)):
            return None
        left, bottom = box.x - self.pivot[0], self.pivot[1] - box.y - box.height
        return x + left * scale, y + bottom * scale, box.width * scale, box.height * scale
