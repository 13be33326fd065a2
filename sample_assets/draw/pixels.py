"""The palette and the drawing helpers. Light always falls from the top left.

A colour is one character, so a sprite can be written as rows of text. A ramp is a string of
colours from dark to light.
"""

import math

from PIL import Image, ImageDraw

Sprite = Image.Image
Point = tuple[int, int]
Box = tuple[int, int, int, int]

STEEL, WOOD, GOLD, RED, GREEN, BLUE, PURPLE = "123w", "DBbt", "OoyY", "MRrp", "FGgl", "NUui", "dVvm"
_RAMPS = {
    "kd": "261a30 40365a",
    STEEL: "625a80 918bab c2bed4 fff8ec",
    WOOD: "5c3336 8d5238 c07d45 e8b574",
    GOLD: "b85a2b ed9330 ffcb45 fff29a",
    RED: "631f45 a62e4c e8504f f9a3a8",
    GREEN: "24584f 3a9455 7fcb54 c9ee7c",
    BLUE: "2f4688 3f82d1 6fcdf0 c8f5fa",
    "Vvm": "5f3a99 9b5fd0 d9a3f5",
    "Pc": "d06c88 eedbbd",
}
PALETTE: dict[str, tuple[int, ...]] = {".": (0, 0, 0, 0)} | {
    key: (*bytes.fromhex(code), 255)
    for keys, codes in _RAMPS.items()
    for key, code in zip(keys, codes.split(), strict=True)
}


def blank(width: int, height: int, colour: str = ".") -> Sprite:
    return Image.new("RGBA", (width, height), PALETTE[colour])


def dot(image: Sprite, x: int, y: int, colour: str) -> None:
    image.putpixel((x, y), PALETTE[colour])


def solid(image: Sprite, x: int, y: int) -> bool:
    inside = 0 <= x < image.width and 0 <= y < image.height
    return inside and image.getpixel((x, y)) != PALETTE["."]


def points(image: Sprite) -> list[Point]:
    return [(x, y) for y in range(image.height) for x in range(image.width)]


def rect(image: Sprite, box: Box, colour: str, radius: int = 0) -> None:
    """Fill a box (both corners included), cutting ``radius`` pixels off each corner."""
    left, top, right, bottom = box
    for cut in range(radius + 1):
        rest = radius - cut
        inner = (left + cut, top + rest, right - cut, bottom - rest)
        ImageDraw.Draw(image).rectangle(inner, PALETTE[colour])


def grid(text: str) -> Sprite:
    """Turn rows of colours, separated by white space, into a sprite. Short rows are padded."""
    rows = text.split()
    image = blank(max(map(len, rows)), len(rows))
    for y, row in enumerate(rows):
        for x, colour in enumerate(row):
            dot(image, x, y, colour)
    return image


def swap(text: str, old: str, new: str) -> str:
    """Recolour the rows of a sprite from one ramp to another."""
    return text.translate(str.maketrans(old, new))


def stamp(image: Sprite, part: Sprite, x: int, y: int) -> Sprite:
    image.alpha_composite(part, (x, y))
    return image


def tinted(shape: Sprite, colour: str) -> Sprite:
    image = blank(*shape.size)
    image.paste(PALETTE[colour], mask=shape)
    return image


def outline(shape: Sprite, colour: str = "k") -> Sprite:
    """Add a one-pixel border, which makes the sprite two pixels wider and taller."""
    image = blank(shape.width + 2, shape.height + 2)
    for x, y in ((1, 0), (0, 1), (2, 1), (1, 2)):
        stamp(image, tinted(shape, colour), x, y)
    return stamp(image, shape, 1, 1)


def inked(text: str) -> Sprite:
    return outline(grid(text))


def mirrored(image: Sprite) -> Sprite:
    return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)


def bevel(shape: Sprite, ramp: str) -> Sprite:
    """Paint a silhouette with a four-colour ramp, as a slab with a lit top-left edge."""
    image = blank(*shape.size)
    for x, y in points(shape):
        if not solid(shape, x, y):
            continue
        if not solid(shape, x, y + 1):
            tone = 0 if not solid(shape, x + 1, y) else 1
        elif not solid(shape, x, y - 1) or not solid(shape, x - 1, y):
            tone = 3
        else:
            tone = 2 if solid(shape, x + 1, y) else 1
        dot(image, x, y, ramp[tone])
    return image


def slab(width: int, height: int, ramp: str, radius: int = 1) -> Sprite:
    shape = blank(width, height)
    rect(shape, (0, 0, width - 1, height - 1), "w", radius)
    return bevel(shape, ramp)


def ball(width: int, height: int, ramp: str) -> Sprite:
    """A lit ellipsoid in a four-colour ramp."""
    image = blank(width, height)
    for x, y in points(image):
        u, v = (2 * x + 1) / width - 1, (2 * y + 1) / height - 1
        if (depth := 1 - u * u - v * v) > 0:
            light = -0.4 * u - 0.55 * v + 0.73 * math.sqrt(depth)
            dot(image, x, y, ramp[sum(light > step for step in (-0.05, 0.45, 0.92))])
    return image
