"""The size limits, bounded reads, and the error messages that all formats share."""

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits

SHRINK = "Scale it down, or split it into several files"
EXPORT = "Export it as PNG"
SELECT_LESS = "Select fewer layers or frames, or split it into several files"
RESTORE = "Export it again, or restore it from version control"


def check_size(width: int, height: int, frames: int = 1) -> None:
    """Refuse a canvas that is empty or past the limits. Call it before allocating pixels."""
    if width < 1 or height < 1:
        raise BadArtError(f"the image claims a size of {width}x{height} pixels", RESTORE)
    check_limit(frames, limits.MAX_FRAMES, "frames")
    if cause := excess_of_pixels(width, height, frames):
        raise BadArtError(f"the image {cause}", SHRINK)


def excess_of_pixels(width: int, height: int, frames: int) -> str | None:
    """The end of a message that says which limit these frames exceed, or None if they fit."""
    size = f"{width}x{height} pixels, over the limit of"
    if max(width, height) > limits.MAX_IMAGE_SIDE:
        return f"is {size} {limits.MAX_IMAGE_SIDE:,} a side"
    if width * height > limits.MAX_FRAME_PIXELS:
        return f"is {size} {limits.MAX_FRAME_PIXELS:,} in all"
    if width * height * frames > limits.MAX_SOURCE_PIXELS:
        return f"has {frames:,} frames of {size} {limits.MAX_SOURCE_PIXELS:,} pixels in all"
    return None


def check_limit(
    count: int, limit: int, things: str, fix: str = "Split it into several files"
) -> None:
    """Refuse a file that has more than `limit` of some `things`."""
    if count > limit:
        raise BadArtError(f"the file has {count:,} {things}, over the limit of {limit:,}", fix)


def take(kind: str, data: bytes, start: int, length: int) -> bytes:
    """Return exactly `length` bytes from `start`, or refuse the file as cut off."""
    if start + length > len(data):
        raise cut_off(kind)
    return data[start : start + length]


class Cursor:
    """Reads on from `at`, and refuses to pass the end of the file."""

    def __init__(self, kind: str, data: bytes, at: int = 0) -> None:
        self.kind, self.data, self.at = kind, data, at

    def read(self, length: int) -> bytes:
        """Return the next `length` bytes."""
        self.at += length
        return take(self.kind, self.data, self.at - length, length)


def cut_off(kind: str) -> BadArtError:
    """The error for a file that ends too soon."""
    return BadArtError(f"the {kind} data is cut off", RESTORE)


def damaged(kind: str, detail: str = "") -> BadArtError:
    """The error for a file that breaks its format's rules."""
    return BadArtError(f"the {kind} data is damaged" + (f" ({detail})" if detail else ""), RESTORE)


def unsupported(kind: str, feature: str) -> BadArtError:
    """The error for a valid file that uses a feature which Packrat does not decode."""
    return BadArtError(f"the {kind} data uses {feature}, which Packrat cannot read", EXPORT)


def out_of_memory() -> BadArtError:
    """The error for a file within the limits that this machine cannot hold."""
    fix = "Make the image smaller, or lower PACKRAT_JOBS"
    return BadArtError("there is not enough memory to read it", fix)
