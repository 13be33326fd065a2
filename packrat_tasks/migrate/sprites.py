"""How the sprites and animations of a trial differ from the old ones, as an engine draws them."""

from collections.abc import Iterator
from math import isclose
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.base.names import natural
from packrat_tasks.descriptors.records import Pair, ParsedFrame, Point
from packrat_tasks.migrate.contents import Contents, Sprite

Breaking = Literal[
    "unread",
    "missing",
    "size",
    "scale",
    "pivot",
    "nine-slice",
    "normal map",
    "animation",
    "link",
    "lost file",
    "new file",
]
Kind = Literal[
    Breaking,
    "added",
    "pixels",
    "close",
    "offset",
    "order",
    "new animation",
    "whole animation",
    "surplus file",
]
BREAKING: tuple[Kind, ...] = get_args(Breaking)
"""A game's code depends on these. Other pixels are only newer art."""

_TOLERANCE = 1e-3  # Tools round pivots and scales.
_MOST_LOSS = 8  # of 255, in the mean, that a palette, a lossy codec or another scaler explains
_COARSEST_STEP = 17  # between two values of a channel of four bits


class Difference(NamedTuple):
    kind: Kind
    name: str  # of a sprite, an animation or a file
    detail: str = ""
    error: float = 0  # of its pixels: the mean over the channels, of 255
    edition: str = ""


def sprite_differences(
    was: Contents, now: Contents, format_name: str, *, is_scaled: bool
) -> Iterator[Difference]:
    for name in sorted(was.sprites.keys() | now.sprites.keys(), key=natural):
        old, new = was.sprites.get(name), now.sprites.get(name)
        if old and new:
            yield from _differences(name, old, new, format_name, is_scaled)
        else:
            yield Difference("missing" if old else "added", name)


def order_differences(was: Contents, now: Contents) -> Iterator[Difference]:
    """Engines such as Phaser 2 also number the frames of a JSON file, in the order of the file."""
    old, new = ([n for n in a.sprites if n in b.sprites] for a, b in ((was, now), (now, was)))
    yield from (Difference("order", n) for n, other in zip(old, new, strict=True) if n != other)


def animation_differences(was: Contents, now: Contents) -> Iterator[Difference]:
    """One that has only gained new sprites still plays, as does one that pages had divided."""
    for name, listings in was.animations.items():
        frames = [frame for listing in now.animations.get(name, ()) for frame in listing.frames]
        kept = [frame for frame in frames if frame in was.sprites]
        if kept == [frame for listing in listings for frame in listing.frames]:
            continue
        if all(own == [f for f in kept if f in beside or f in own] for own, beside in listings):
            yield Difference("whole animation", name)
        else:
            yield Difference("animation", name, "has other frames" if kept else "is missing")
    yield from (Difference("new animation", n) for n in now.animations if n not in was.animations)


def _differences(
    name: str, old: Sprite, new: Sprite, format_name: str, is_scaled: bool
) -> Iterator[Difference]:
    was, now = old.frame, new.frame
    usual = (0.0, 0.0) if format_name in ("pixi", "starling") else (0.5, 0.5)
    before, after = was.pivot or usual, now.pivot or usual
    shift = now.box.x - was.box.x, now.box.y - was.box.y
    if format_name == "unity":  # It has no untrimmed size: the pivot alone keeps the art in place.
        x, y = (p * s - q * t for p, s, q, t in zip(before, was.size, after, now.size, strict=True))
        shift = round(x), round(y)
        is_moved = max(abs(x - shift[0]), abs(y - shift[1])) > 0.1 or not _nests(was, now, shift)
    else:
        is_moved = max(abs(p - q) for p, q in zip(before, after, strict=True)) > _TOLERANCE
        if was.size != now.size:
            yield Difference("size", name, f"{_size(now.size)}, was {_size(was.size)}")
            return
    if format_name == "pixi" and not isclose(old.scale, new.scale, rel_tol=_TOLERANCE):
        yield Difference("scale", name, f"{new.scale:g}, was {old.scale:g}")  # Pixi divides by it.
    if is_moved:
        yield Difference("pivot", name, f"{_point(after)}, was {_point(before)}")
    if (was.borders, was.pad) != (now.borders, now.pad):
        yield Difference("nine-slice", name, f"{_slices(now)}, was {_slices(was)}")
    if was.box != now.box:
        boxes = (f"{_size(box[2:])} at {_point(box[:2])}" for box in (now.box, was.box))
        yield Difference("offset", name, ", was ".join(boxes))
    if old.normals and not new.normals:
        yield Difference("normal map", name)
    layers = ("", old.pixels, new.pixels), ("its normal map is ", old.normals, new.normals)
    for subject, under, over in layers:
        mean, worst = _error(under, over, shift) if under and over else (0, 0)
        is_lossy = is_scaled or old.is_lossy or new.is_lossy or worst <= _COARSEST_STEP
        if worst:
            kind: Kind = "close" if is_lossy and mean <= _MOST_LOSS else "pixels"
            yield Difference(kind, name, f"{subject}off by {mean:.2g} of 255 in the mean", mean)


def _nests(was: ParsedFrame, now: ParsedFrame, shift: Pair) -> bool:
    """Whether two boxes differ only in their margins, give or take a pixel."""
    growth = (new - old for new, old in zip(now.size, was.size, strict=True))
    return all(
        min(0, -more) - (more != 0) <= start <= max(0, -more) + (more != 0)
        for start, more in zip(shift, growth, strict=True)
    )


def _error(old: Image.Image, new: Image.Image, shift: Pair) -> tuple[float, float]:
    """The mean and the largest difference, of 255, with `new` laid on `old` at `shift`."""
    if shift == (0, 0) and old.size == new.size and old.tobytes() == new.tobytes():
        return 0, 0
    (x, y), under, over = shift, _premultiplied(old), _premultiplied(new)
    both = under[max(y, 0) : max(y + new.height, 0), max(x, 0) : max(x + new.width, 0)]
    shared = over[max(-y, 0) :, max(-x, 0) :][: both.shape[0], : both.shape[1]]
    if both.size:
        both[:] = abs(both - shared)
        shared[:] = 0
    total = int(under.sum(dtype=np.int64) + over.sum(dtype=np.int64))
    return total / max(under.size, over.size) / 255, int(max(under.max(), over.max())) / 255


def _premultiplied(image: Image.Image) -> NDArray[np.int32]:
    """Times 255, so that nothing is rounded."""
    pixels = np.asarray(image).astype(np.int32)
    pixels[..., :3] *= pixels[..., 3:]
    pixels[..., 3] *= 255
    return pixels


def _size(size: Pair) -> str:
    return f"{size[0]}x{size[1]}"


def _point(point: Point) -> str:
    return f"({point[0]:g}, {point[1]:g})"


def _slices(frame: ParsedFrame) -> str:
    padding = f" with padding {list(frame.pad)}" if frame.pad else ""
    return f"{list(frame.borders) if frame.borders else 'none'}{padding}"
