"""Frames for pygame-ce, where y points down."""

import io
import math

import pygame

from packrat_tasks.exporters.formats.python_runtime.contents import SliceName
from packrat_tasks.exporters.formats.python_runtime.pixels import Pixels
from packrat_tasks.exporters.formats.python_runtime.records import Entry, Shape


def decode_page(name: str, data: bytes) -> Pixels:
    loaded = pygame.image.load(io.BytesIO(data), name)
    # A blit applies every kind of transparency that a file can have, and needs no display.
    page = pygame.Surface(loaded.get_size(), pygame.SRCALPHA, 32)
    page.blit(loaded, (0, 0))
    return Pixels(page.get_width(), page.get_height(), pygame.image.tobytes(page, "RGBA"))


class Frame(Shape):
    """`image` is the untrimmed frame. Without a pivot, a frame is placed by its top left."""

    def __init__(self, page: Pixels, entry: Entry, flip_x: bool, flip_y: bool) -> None:
        super().__init__(entry, flip_x, flip_y, origin=(0, 0))
        pixels = page.cut(entry, flip_x, flip_y)
        image = pygame.image.frombytes(pixels.data, (self.width, self.height), "RGBA")
        self.image = image.convert_alpha() if pygame.display.get_surface() else image

    def rect(self, x: float, y: float) -> pygame.Rect:
        """Where `image` goes, to have its pivot at x, y."""
        left, top = math.floor(x) - self.pivot[0], math.floor(y) - self.pivot[1]
        return pygame.Rect(left, top, self.width, self.height)

    def draw(self, target: pygame.Surface, x: float, y: float) -> None:
        """Draw the frame with its pivot at x, y."""
        target.blit(self.image, self.rect(x, y))

    def hitbox(self, name: SliceName, x: float, y: float) -> pygame.Rect | None:
        """A slice of the frame as drawn at x, y, or None if this frame lacks it."""
        box = self.slices.get(name)
        return pygame.Rect(box).move(self.rect(x, y).topleft) if box else None
