"""Small steps that several formats share."""

from PIL import Image

TimedImage = tuple[Image.Image, int | None]
"""An RGBA frame and its duration in milliseconds, if it has one."""

Size = tuple[int, int]


def to_rgba(image: Image.Image) -> Image.Image:
    """Convert to RGBA, without the copy that Pillow makes of an image that already is."""
    return image if image.mode == "RGBA" else image.convert("RGBA")


def look_up(indices: Image.Image, colours: bytes, alphas: bytes = b"") -> Image.Image:
    """Turn a "P" image into RGBA. Missing colours are black and missing alphas are opaque."""
    colours = colours.ljust(768, b"\0")
    palette = bytearray(1024)
    for channel in range(3):
        palette[channel::4] = colours[channel:768:3]
    palette[3::4] = alphas[:256].ljust(256, b"\xff")
    indices.putpalette(bytes(palette), "RGBA")
    return indices.convert("RGBA")


def unless_all_clear(image: Image.Image) -> Image.Image:
    """Make an RGBA image opaque if its alpha is zero throughout, which then was only padding."""
    if image.getbbox() is None:
        image.putalpha(255)
    return image
