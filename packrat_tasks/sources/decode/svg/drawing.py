"""Drawing an SVG with resvg, which is given every picture inside the XML and so opens none."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from html import escape
from io import BytesIO
from math import floor
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.names import joined
from packrat_tasks.model import limits
from packrat_tasks.model.geometry import Size
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import EXPORT, check_size, damaged
from packrat_tasks.sources.decode.parts import Part, TimedImage
from packrat_tasks.sources.decode.svg.document import HREFS, named, parse, pictures
from packrat_tasks.sources.decode.svg.links import refuse_other_links, target_of
from packrat_tasks.sources.decode.svg.size import DPI, filling, stated_size
from packrat_tasks.sources.decode.types import type_of

_ATTRIBUTE = r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')"""
_START_TAG = re.compile(rf"(<[^\s/>]+)((?:{_ATTRIBUTE})*)")


class Surroundings(NamedTuple):
    """What a drawing may use besides its own bytes. Paths count from `root`."""

    root: str = ""
    path: str = ""
    files: Mapping[str, bytes] = {}  # the linked pictures and the fonts that could be read
    fonts: tuple[str, ...] = ()


def decode(data: bytes, _selection: Selection, around: Surroundings | None = None) -> list[Part]:
    drawing = _Drawing(data, around or Surroundings())

    def frames() -> Iterator[TimedImage]:
        yield drawing.draw(drawing.size), None

    return [Part(drawing.size, 1, frames(), draw=drawing.draw)]


class _Drawing:
    def __init__(self, data: bytes, around: Surroundings, depth: int = 0) -> None:
        if depth > limits.MAX_SVG_LINK_DEPTH:
            cause = f"drawings link to each other over {limits.MAX_SVG_LINK_DEPTH} levels deep"
            raise _TooDeepError(cause, "Remove a link that leads back to the same drawing")
        self._around, self._depth, self._family = around, depth, ""
        self._root, body = parse(data)
        embedded: dict[str, str] = {}
        size = 0
        for element, link in pictures(self._root):
            embedded[link] = embedded.get(link) or self._embedded(link)
            element.attrib.pop(HREFS[1], None)
            element.set(HREFS[0], embedded[link])
            if (size := size + len(embedded[link])) > limits.MAX_SVG_PICTURE_BYTES:
                cause = f"its pictures are over the limit of {limits.MAX_SVG_PICTURE_BYTES >> 20}"
                raise BadArtError(f"{cause} MiB", "Use fewer or smaller pictures")
        is_as_saved = body and not embedded
        xml = body.decode() if body and is_as_saved else ElementTree.tostring(self._root, "unicode")
        refuse_other_links(self._root, xml)
        if any(True for _ in named(self._root, "text", "flowRoot")):
            self._check_text()
        self._xml = xml
        self._extent = stated_size(self._root) or self._render(xml).size
        width, height = (max(1, floor(side + 0.5)) for side in self._extent)
        self.size = width, height

    def draw(self, size: Size) -> Image.Image:
        check_size(*size)
        return self._render(self._at(size))

    def _at(self, size: Size) -> str:
        """Only the root's start tag is rewritten, as writing all the XML again is slow."""
        changes = filling(self._root, self._extent, size)
        tag = _START_TAG.match(self._xml)
        assert tag
        kept = "".join(m[0] for m in re.finditer(_ATTRIBUTE, tag[2]) if m[1] not in changes)
        added = "".join(f' {key}="{escape(value)}"' for key, value in changes.items())
        return tag[1] + kept + added + self._xml[tag.end() :]

    def _render(self, xml: str) -> Image.Image:
        family, around = self._family or None, self._around
        try:
            png = resvg_py.svg_to_bytes(
                svg_string=xml,
                dpi=DPI,
                skip_system_fonts=True,
                font_files=[joined(around.root, path) for path in around.fonts],
                font_family=family,
                serif_family=family,
                sans_serif_family=family,
                cursive_family=family,
                fantasy_family=family,
                monospace_family=family,
            )
        except BaseException as error:  # A panic in Rust is no `Exception`.
            if not (isinstance(error, ValueError) or type(error).__name__ == "PanicException"):
                raise
            raise BadArtError(f"the SVG cannot be drawn ({error})", EXPORT) from None
        return next(type_of(png).decode(png, Selection())[0].frames)[0]

    def _check_text(self) -> None:
        from packrat_tasks.sources.decode.svg.text import check_text, load_font, shows_text

        if self._depth and shows_text(self._root):  # resvg would leave it out.
            cause = "there is text, which cannot be drawn in an SVG inside another"
            raise BadArtError(cause, "Convert it to paths, or move it to the outer drawing")
        fonts = [load_font(path, self._around.files[path]) for path in self._around.fonts]
        check_text(self._root, fonts)
        self._family = fonts[0].family if fonts else ""

    def _embedded(self, link: str) -> str:
        """A picture as a data URL. It is decoded here, as resvg would skip a damaged one."""
        around = self._around
        if link.startswith("data:"):
            which, data = "an embedded picture", _data_of(link)
        else:
            around = around._replace(path=target_of(link, around.path))
            if around.path not in around.files:
                cause = f"its linked picture {around.path} is missing or cannot be read"
                raise BadArtError(cause, "Put the picture there, or correct the link")
            which, data = f"its linked picture {around.path}", around.files[around.path]
        try:
            if (source_type := type_of(data)).name == "SVG":
                inner = _Drawing(data, around, self._depth + 1)
                kind, data = "svg+xml", inner._at(inner.size).encode()
            else:
                image = next(source_type.decode(data, Selection())[0].frames)[0]
                image.save(file := BytesIO(), "PNG", compress_level=1, icc_profile=None)
                kind, data = "png", file.getvalue()
        except _TooDeepError:
            raise
        except BadArtError as error:
            raise BadArtError(f"in {which}, {error.args[0]}", *error.args[1:]) from None
        return f"data:image/{kind};base64,{b64encode(data).decode()}"


class _TooDeepError(BadArtError):
    """It is reported once, and not for each level."""


def _data_of(url: str) -> bytes:
    header, _, text = url.partition(",")
    data = unquote_to_bytes(text)
    try:
        return b64decode(data + b"==") if header.endswith(";base64") else data
    except ValueError:
        raise damaged("SVG", "in an embedded picture") from None
