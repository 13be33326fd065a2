"""Frames for Arcade 3, where y points up."""

import hashlib
import tempfile
from pathlib import Path

import arcade

from packrat_tasks.exporters.formats.python_runtime.contents import SliceName
from packrat_tasks.exporters.formats.python_runtime.pixels import Pixels
from packrat_tasks.exporters.formats.python_runtime.records import Box, Entry, Shape


def decode_page(name: str, data: bytes) -> Pixels:
    with tempfile.TemporaryDirectory() as folder:  # Arcade loads only from a path.
        (path := Path(folder, name)).write_bytes(data)
        with arcade.load_image(path) as image:
            return Pixels(image.width, image.height, image.tobytes())


class Frame(Shape):
    """`image` is the untrimmed frame. Without a pivot, a frame is placed by its centre."""

    def __init__(self, page: Pixels, entry: Entry, flip_x: bool, flip_y: bool) -> None:
        super().__init__(entry, flip_x, flip_y, origin=(0.5, 0.5))
        data = page.cut(entry, flip_x, flip_y).data
        # Arcade's own hash leaves out the size, and so takes a plain 2x3 picture for a 3x2 one.
        key = f"{self.width}x{self.height} {hashlib.sha256(data).hexdigest()}"
        picture = arcade.Texture.create_empty(key, (self.width, self.height)).image
        picture.frombytes(data)
        self.image = arcade.Texture(picture, hash=key)

    def rect(self, x: float, y: float, scale: float = 1) -> arcade.Rect:
        """Where `image` goes, to have its pivot at x, y."""
        return self._placed(Box(0, 0, self.width, self.height), x, y, scale)

    def draw(self, x: float, y: float, scale: float = 1, *, pixelated: bool = False) -> None:
        """Draw the frame with its pivot at x, y."""
        arcade.draw_texture_rect(self.image, self.rect(x, y, scale), pixelated=pixelated)

    def place(self, sprite: arcade.BasicSprite, x: float, y: float) -> None:
        """Give a sprite this frame, with the pivot at x, y, at the sprite's own scale and angle."""
        centre = self.rect(0, 0).center
        angle = sprite.angle if isinstance(sprite, arcade.Sprite) else 0
        sprite.texture = self.image
        sprite.position = arcade.math.rotate_point(
            x + centre.x * sprite.scale_x, y + centre.y * sprite.scale_y, x, y, angle
        )

    def hitbox(self, name: SliceName, x: float, y: float, scale: float = 1) -> arcade.Rect | None:
        """A slice of the frame as drawn at x, y, or None if this frame lacks it."""
        box = self.slices.get(name)
        return self._placed(box, x, y, scale) if box else None

    def _placed(self, box: Box, x: float, y: float, scale: float) -> arcade.Rect:
        left, bottom = box.x - self.pivot[0], self.pivot[1] - box.y - box.height
        size = box.width * scale, box.height * scale
        return arcade.LBWH(x + left * scale, y + bottom * scale, *size)
