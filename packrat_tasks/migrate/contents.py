"""The sprites and animations that a game gets from one variant of an atlas, in one image type."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from PIL import Image

from packrat_tasks.base.errors import BadArtError, PackratError
from packrat_tasks.base.names import composed, folded
from packrat_tasks.descriptors import parse_descriptor
from packrat_tasks.descriptors.records import ParsedFrame, ParsedPage, frames_of
from packrat_tasks.pages.decode import decode_page
from packrat_tasks.unpack.cutting import trimmed


class Sprite(NamedTuple):
    frame: ParsedFrame
    pixels: Image.Image | None  # of its box, upright and masked by any mesh; None if unreadable
    is_lossy: bool
    normals: Image.Image | None  # likewise and with the same alpha, if its page has a normal map
    scale: float  # as the descriptor states it


class Listing(NamedTuple):
    """An animation, as one descriptor lists it."""

    frames: list[str]
    beside: set[str]  # all the sprites of that descriptor


class Contents(NamedTuple):
    sprites: dict[str, Sprite]
    animations: dict[str, list[Listing]]
    links: list[str]  # to its pages, as the descriptors write them
    linked: set[str]  # the descriptors that the first one leads to
    gaps: list[str]  # why some pixels are unknown


def read_contents(
    descriptors: Sequence[str],
    pages: Sequence[str],
    read: Callable[[str], bytes],
    format_name: str | None = None,
) -> Contents:
    """Only these files are read. Raises PackratError for a descriptor that makes no sense."""
    found = Contents({}, {}, [], set(), [])
    for path in descriptors:
        atlas = parse_descriptor(Path(path), data := read(path), format_name)
        beside = {composed(frame.name) for frame in frames_of(atlas.pages)}
        for animation in atlas.animations or ():
            listing = Listing(list(map(composed, animation.frames)), beside)
            found.animations.setdefault(animation.name, []).append(listing)
        if path == descriptors[0]:
            found.linked.update(_beside(path, link.text()) for link in atlas.links)
        # AssetPack 0.x gives each frame a `pivot`, but Pixi reads only an `anchor`.
        has_idle_pivots = b"free-tex-packer" in data and b'"anchor"' not in data
        for page in atlas.pages:
            found.links.extend(image.text() for image in page.images[:1])
            if not (file := _file_of(path, page, pages)):
                found.gaps.append(f"the pixels, as a page of {path} is missing")
            image, is_lossy = _decode(file, read, found.gaps)
            normals, _ = _decode(min(_maps_of(file or "", pages), default=None), read, found.gaps)
            for frame in page.frames:
                frame = frame._replace(pivot=None) if has_idle_pivots else frame
                pixels, own_normals = _cut(image, frame), _cut(normals, frame)
                if pixels and own_normals:
                    own_normals.putalpha(pixels.getchannel("A"))
                sprite = Sprite(frame, pixels, is_lossy, own_normals, page.scale)
                found.sprites[composed(frame.name)] = sprite
    return found


def described(
    descriptors: Sequence[str], pages: Sequence[str], read: Callable[[str], bytes]
) -> Iterator[str]:
    """The files that really are descriptors, with the pages that they name, and their maps."""
    for path in descriptors:
        with suppress(PackratError):
            atlas = parse_descriptor(Path(path), read(path))
            yield path
            for page in filter(None, (_file_of(path, each, pages) for each in atlas.pages)):
                yield from (page, *_maps_of(page, pages))


def _maps_of(page: str, pages: Sequence[str]) -> list[str]:
    """Such as `ui_n.png` for `ui.png`."""
    pattern = re.escape(posixpath.splitext(page)[0]) + r"[-_.][A-Za-z]+\.\w+"
    return list(filter(re.compile(pattern).fullmatch, pages))


def _beside(descriptor: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(descriptor), link))


def _file_of(descriptor: str, page: ParsedPage, pages: Sequence[str]) -> str | None:
    """A link may count from the game's folder, and some engines go by the descriptor's name."""
    written = [image.text() for image in page.images]
    links = [link for text in written for link in (text, unquote(text.partition("?")[0]))]
    for link in links:
        if (path := _beside(descriptor, link)) in pages:
            return path
    names = {folded(posixpath.basename(link)) for link in links}
    named = [path for path in pages if folded(posixpath.basename(path)) in names]
    stem, folders = posixpath.splitext(descriptor)[0], set(descriptor.split("/"))
    alike = (path for path in pages if posixpath.splitext(path)[0] == stem)
    nearest = max(named, key=lambda p: len(folders.intersection(p.split("/"))), default=None)
    return nearest or next(alike, None)


def _decode(
    path: str | None, read: Callable[[str], bytes], gaps: list[str]
) -> tuple[Image.Image | None, bool]:
    """The page's pixels, and whether its type of file may have changed them."""
    if not path:
        return None, False
    try:
        data = read(path)
        is_full_png = data[1:4] == b"PNG" and data[25:26] != b"\3"  # 3 is a palette
        return decode_page(data), not is_full_png
    except BadArtError:
        gaps.append(f"the pixels, as Packrat cannot read {path}")
        return None, False


def _cut(page: Image.Image | None, frame: ParsedFrame) -> Image.Image | None:
    _, _, width, height = frame.covered
    if page is None or not (0 <= width <= page.width and 0 <= height <= page.height):
        return None
    return trimmed(page, frame) if width and height else Image.new("RGBA", (1, 1))
