"""Image types that installed distributions register, as entry points in `packrat.images`."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.plugins import Origin, names_in, origin_of
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.atlas import PREMULTIPLIED_MARK, XMP_MARK
from packrat_tasks.model.settings import Alpha, Effort
from packrat_tasks.pages.encode import Encoder, Plugin
from packrat_tasks.plugin import ImageOptions, ImageType

if TYPE_CHECKING:
    from PIL import Image

GROUP = "packrat.images"


class _Loaded(NamedTuple):
    origin: Origin
    declared: ImageType
    encoder: Encoder
    module: object  # `packrat watch` forgets one that was edited, and then it is loaded again.


_loaded: dict[str, _Loaded] = {}


def installed() -> set[str]:
    return names_in(GROUP)


def load(name: str) -> Encoder:
    """Raises PackratError if the plugin is faulty, or has been uninstalled."""
    known = _loaded.get(name)
    if known and sys.modules.get(known.origin.entry.module) is known.module:
        return known.encoder
    origin = origin_of("image type", GROUP, name)
    with origin.blamed("cannot be loaded"):
        declared, code = origin.entry.load(), digest(origin.code())
    if flaw := next(_flaws(declared), None):
        raise origin.fault(flaw)
    encoder = Encoder(
        "",
        declared.extension,
        "application/octet-stream",
        ("effort", "alpha", "quality"),
        bytes_per_pixel=declared.bytes_per_pixel,
        lossless=declared.lossless,
        has_alpha=declared.has_alpha,
        plugin=Plugin(code, partial(_encode, origin, declared)),
    )
    _loaded[name] = _Loaded(origin, declared, encoder, sys.modules[origin.entry.module])
    return encoder


def decode(data: bytes) -> "Image.Image | None":
    """The page as read by the first plugin that knows its type. Another's fault is no matter."""
    for name in sorted(installed()):
        with suppress(PackratError):
            load(name)
            origin, declared, *_ = _loaded[name]
            with origin.blamed("failed"):
                if declared.decode and (image := declared.decode(data)):
                    return image.convert("RGBA")
    return None


def _flaws(declared: object) -> Iterator[str]:
    if not isinstance(declared, ImageType):
        yield f"is a {type(declared).__name__}, not a packrat_tasks.plugin.ImageType"
        return
    if not re.fullmatch(r"(\.[a-z][a-z0-9]*)+", str(declared.extension)):
        yield f"has the extension {declared.extension!r}, which is not like '.tga'"
    if not (isinstance(declared.bytes_per_pixel, int) and declared.bytes_per_pixel > 0):
        yield f"has {declared.bytes_per_pixel!r} for `bytes_per_pixel`, not a whole number above 0"


def _encode(
    origin: Origin,
    declared: ImageType,
    pixels: "Image.Image",
    effort: Effort,
    alpha: Alpha,
    quality: int,
) -> bytes:
    premultiplied = alpha == "premultiply"
    mark = XMP_MARK + PREMULTIPLIED_MARK * premultiplied + b'"/>'
    options = ImageOptions(effort=effort, quality=quality, premultiplied=premultiplied, mark=mark)
    with origin.blamed("failed"):
        data = declared.encode(pixels, options)
    if not (isinstance(data, bytes) and data):
        raise origin.fault(f"gave {data!r:.40} in place of a file's bytes")
    return data
