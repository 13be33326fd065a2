"""Aseprite's blend arithmetic, exact to the last bit, on arrays.

Pixels are packed as 0xAABBGGRR with straight alpha, and worked on as planes of integers. Pillow's
`alpha_composite` rounds differently, and so would any rearrangement of these formulas.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from packrat_tasks.sources.decode.aseprite.document import Mode

Packed = NDArray[np.uint32]
Planes = Any  # an array with the channel as first axis; NumPy's hints lose it in arithmetic
Formula = Callable[[Planes, Planes], Planes]  # of the backdrop's colour and the source's

LEAST_VISIBLE = 0x01000000
LEAST_OPAQUE = 0xFF000000
_MIN_PIXELS_FOR_RUNS = 1024  # With fewer, finding runs of equal pixels costs more than it saves.
_SHIFTS = np.array([[0], [8], [16], [24]], np.uint32)  # of each channel


def blend(canvas: Packed, source: Packed, mode: Mode, opacity: int) -> None:
    """Draw `source` on `canvas`, in place. Pixels that stay transparent are not touched."""
    todo = source >= LEAST_VISIBLE
    if opacity == 255:
        # Most pixel art needs no arithmetic: it hides what is below, or has nothing below.
        plain = source >= LEAST_OPAQUE if mode == Mode.NORMAL else todo & (canvas < LEAST_VISIBLE)
        np.copyto(canvas, source, where=plain)
        todo ^= plain
    if todo.all():
        canvas[:] = _mixed(canvas.ravel(), source.ravel(), mode, opacity).reshape(canvas.shape)
    elif todo.any():
        indices, flat = np.flatnonzero(todo), canvas.flatten()  # faster than indexing by a mask
        flat[indices] = _mixed(flat.take(indices), source.take(indices), mode, opacity)
        canvas[:] = flat.reshape(canvas.shape)


def scale(a: Any, b: Any) -> Any:
    """`a * b / 255` of integers or arrays, rounded as Aseprite does. `a` may be negative."""
    product = a * b
    product += 128
    product += product >> 8
    product >>= 8
    return product


def _mixed(back: Packed, source: Packed, mode: Mode, opacity: int) -> Packed:
    """Blend two rows of pixels. Where the art is mostly flat, blend each run of equal ones once."""
    if len(back) >= _MIN_PIXELS_FOR_RUNS:
        changes = (back[1:] != back[:-1]) | (source[1:] != source[:-1])
        if np.count_nonzero(changes) < len(back) // 4:
            edges = np.flatnonzero(np.concatenate(([True], changes, [True])))
            planes = _blended(_unpack(back[edges[:-1]]), _unpack(source[edges[:-1]]), mode, opacity)
            return _pack(planes).repeat(np.diff(edges))
    return _pack(_blended(_unpack(back), _unpack(source), mode, opacity))


def _unpack(pixels: Packed) -> Planes:
    return (pixels >> _SHIFTS & 255).view(np.int32)


def _pack(planes: Planes) -> Packed:
    red, green, blue, alpha = planes.view(np.uint32)
    packed: Packed = (red | green << 8 | blue << 16 | alpha << 24) * (alpha != 0)
    return packed


def _blended(back: Planes, source: Planes, mode: Mode, opacity: int) -> Planes:
    """Aseprite's "new blend method": a mode fades to Normal as the backdrop fades out."""
    colour, back_colour, back_alpha = source[:3], back[:3], back[3]
    cover = scale(source[3], opacity)
    alpha = cover + back_alpha - scale(back_alpha, cover)
    divisor = np.maximum(alpha, 1).astype(np.float32)

    def over(top: Planes) -> Planes:
        # A quotient is whole or 1/255 away from that, which is far more than float32 can err.
        step = ((top - back_colour) * cover).astype(np.float32)
        step /= divisor
        return back_colour + step.astype(np.int32)  # toward zero, unlike `//`

    result = over(colour)
    if mode != Mode.NORMAL:
        full = over(_colour(mode, back_colour, colour))
        for weight in (back_alpha, scale(back_alpha, cover)):
            result += scale(full - result, weight)
    return np.vstack([result, alpha])


def _colour(mode: Mode, back: Planes, source: Planes) -> Planes:
    if mode in _WHOLE_COLOUR:
        return (255.0 * _WHOLE_COLOUR[mode](back / 255.0, source / 255.0)).astype(np.int32)
    return _table(mode).take(back << 8 | source)


@cache
def _table(mode: Mode) -> Planes:
    back, source = np.divmod(np.arange(256 * 256), 256)
    return _PER_CHANNEL[mode](back, source).astype(np.int32)


def _ratio(a: Planes, b: Planes) -> Planes:
    """`255 * a / b`, rounded and at most 255. It is 0 where `a` is, even if `b` is too."""
    return np.minimum((255 * a + b // 2) // np.maximum(b, 1), 255)


def _screen(b: Planes, s: Planes) -> Planes:
    return b + s - scale(b, s)


def _hard_light(b: Planes, s: Planes) -> Planes:
    return np.where(s < 128, scale(b, 2 * s), _screen(b, 2 * s - 255))


def _soft_light(b: Planes, s: Planes) -> Planes:
    b, s = b / 255.0, s / 255.0
    lit = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    result = np.where(s <= 0.5, b - (1 - 2 * s) * b * (1 - b), b + (2 * s - 1) * (lit - b))
    return (255 * result + 0.5).astype(np.int32)


_PER_CHANNEL: dict[Mode, Formula] = {
    Mode.MULTIPLY: scale,
    Mode.SCREEN: _screen,
    Mode.OVERLAY: lambda b, s: _hard_light(s, b),
    Mode.DARKEN: np.minimum,
    Mode.LIGHTEN: np.maximum,
    Mode.COLOR_DODGE: lambda b, s: _ratio(b, 255 - s),
    Mode.COLOR_BURN: lambda b, s: 255 - _ratio(255 - b, s),
    Mode.HARD_LIGHT: _hard_light,
    Mode.SOFT_LIGHT: _soft_light,
    Mode.DIFFERENCE: lambda b, s: abs(b - s),
    Mode.EXCLUSION: lambda b, s: b + s - 2 * scale(b, s),
    Mode.ADDITION: lambda b, s: np.minimum(b + s, 255),
    Mode.SUBTRACT: lambda b, s: np.maximum(b - s, 0),
    Mode.DIVIDE: _ratio,
}


def _luminosity(colour: Planes) -> Planes:
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]


def _with_saturation(colour: Planes, of: Planes) -> Planes:
    spread = np.ptp(colour, axis=0)
    stretched = (colour - colour.min(axis=0)) * np.ptp(of, axis=0)
    return stretched / np.where(spread, spread, 1)


def _with_luminosity(colour: Planes, of: Planes) -> Planes:
    colour = colour + (_luminosity(of) - _luminosity(colour))
    level, low, high = _luminosity(colour), colour.min(axis=0), colour.max(axis=0)
    with np.errstate(all="ignore"):  # a grey divides by zero, in the branch that is not taken
        colour = np.where(low < 0, level + (colour - level) * level / (level - low), colour)
        return np.where(high > 1, level + (colour - level) * (1 - level) / (high - level), colour)


_WHOLE_COLOUR: dict[Mode, Formula] = {
    Mode.HSL_HUE: lambda b, s: _with_luminosity(_with_saturation(s, of=b), of=b),
    Mode.HSL_SATURATION: lambda b, s: _with_luminosity(_with_saturation(b, of=s), of=b),
    Mode.HSL_COLOR: lambda b, s: _with_luminosity(s, of=b),
    Mode.HSL_LUMINOSITY: lambda b, s: _with_luminosity(b, of=s),
}
