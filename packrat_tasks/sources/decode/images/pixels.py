"""Small steps that several formats share."""

from PIL import Image

from packrat_tasks.sources.decode.checks import damaged


def to_rgba(image: Image.Image) -> Image.Image:
    """Convert to RGBA, without the copy that Pillow makes of an image that already is."""
    return image if image.mode == "RGBA" else image.convert("RGBA")


def check_indices(kind: str, indices: Image.Image, entries: range) -> None:
    """Refuse an image whose first channel names a colour that its palette lacks."""
    if len(entries) < 256:
        counts = indices.histogram()
        if lacking := [index for index in range(256) if counts[index] and index not in entries]:
            raise damaged(kind, f"its palette has no colour {lacking[0]}")


def look_up(kind: str, indices: Image.Image, colours: bytes, alphas: bytes = b"") -> Image.Image:
    """Turn a "P" image into RGBA. Colours that have no alpha are opaque.

    An index past the colours is clear if there are alphas, and otherwise an error. So a picture
    whose header tells of no transparency has none.
    """
    count = min(len(colours) // 3, 256)
    if not alphas:
        check_indices(kind, indices, range(count))
    palette = bytearray(1024)
    for channel in range(3):
        palette[channel : 4 * count : 4] = colours[channel : 3 * count : 3]
    palette[3 : 4 * count : 4] = alphas[:count].ljust(count, b"\xff")
    indices.putpalette(bytes(palette), "RGBA")
    return indices.convert("RGBA")


def unless_all_clear(image: Image.Image) -> Image.Image:
    """Make an RGBA image opaque if its alpha is zero throughout, which then was only padding."""
    if image.getbbox() is None:
        image.putalpha(255)
    return image
