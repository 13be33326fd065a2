"""Frames and their geometry, in the terms that several formats use."""

from packrat_tasks.model.art import Animation, Frame
from packrat_tasks.model.atlas import PackedAtlas


def frames_of(atlas: PackedAtlas, animation: Animation) -> list[Frame]:
    """One cycle, in playing order."""
    frames = [atlas.sprites[position].frame for position in animation.frames]
    if animation.durations:
        return [f._replace(duration=d) for f, d in zip(frames, animation.durations, strict=True)]
    return frames


def bottom_margin(frame: Frame) -> int:
    """The rows that were trimmed from below."""
    return frame.height - frame.box.y - frame.box.height


def pivot_in_pixels(frame: Frame) -> tuple[float, float]:
    """From the untrimmed top left, which is also the pivot of a frame that has none."""
    x, y = frame.pivot or (0, 0)
    return round(float(x * frame.width), 4), round(float(y * frame.height), 4)


def borders(frame: Frame) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of a nine-slice. Other frames stretch all over."""
    return frame.centre.margins(frame.width, frame.height) if frame.centre else (0, 0, 0, 0)


def decimal(value: float) -> str:
    """A number with no exponent and no needless zeros."""
    return f"{value:z.6f}".rstrip("0").rstrip(".")
