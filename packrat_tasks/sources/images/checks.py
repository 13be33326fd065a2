"""The size limits, bounded reads, and the refusals that all formats word alike."""

from packrat_tasks import limits
from packrat_tasks.errors import BadArtError

_RESTORE = "Export it again, or restore it from version control"


def check_size(width: int, height: int, frames: int = 1) -> None:
    """Refuse a canvas that is empty or past the limits. Call it before allocating pixels."""
    size = f"{width}x{height} pixels"
    shrink = "Scale it down, or split it into several files"
    if width < 1 or height < 1:
        raise BadArtError(f"the image claims a size of {size}", _RESTORE)
    if max(width, height) > limits.MAX_IMAGE_SIDE:
        raise BadArtError(
            f"the image is {size}, over the limit of {limits.MAX_IMAGE_SIDE:,} a side", shrink
        )
    if width * height > limits.MAX_FRAME_PIXELS:
        raise BadArtError(
            f"the image is {size}, over the limit of {limits.MAX_FRAME_PIXELS:,} in all", shrink
        )
    if frames > limits.MAX_FRAMES:
        raise BadArtError(
            f"the image has {frames:,} frames, over the limit of {limits.MAX_FRAMES:,}",
            "Split it into several files",
        )
    if width * height * frames > limits.MAX_SOURCE_PIXELS:
        raise BadArtError(
            f"the image has {frames:,} frames of {size}, "
            f"over the limit of {limits.MAX_SOURCE_PIXELS:,} pixels in all",
            shrink,
        )


def take(kind: str, data: bytes, start: int, length: int) -> bytes:
    """Return exactly `length` bytes from `start`, or refuse the file as cut off."""
    if start + length > len(data):
        raise cut_off(kind)
    return data[start : start + length]


class Reader:
    """A cursor that refuses to pass the end of the file."""

    def __init__(self, kind: str, data: bytes, at: int = 0) -> None:
        self.kind, self.data, self.at = kind, data, at

    def read(self, length: int) -> bytes:
        """Return the next `length` bytes."""
        self.at += length
        return take(self.kind, self.data, self.at - length, length)


def cut_off(kind: str) -> BadArtError:
    """The error for a file that ends too soon."""
    return BadArtError(f"the {kind} data is cut off", _RESTORE)


def damaged(kind: str, detail: str = "") -> BadArtError:
    """The error for a file that breaks its format's rules."""
    return BadArtError(f"the {kind} data is damaged" + (f" ({detail})" if detail else ""), _RESTORE)


def unsupported(kind: str, feature: str) -> BadArtError:
    """The error for a sound file of a variety that we do not decode."""
    return BadArtError(
        f"the {kind} data uses {feature}, which Packrat cannot read", "Export it as PNG"
    )
