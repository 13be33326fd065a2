"""Parsing an SVG file within the limits, and finding what it needs besides itself."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits
from packrat_tasks.sources.decode.checks import check_limit, cut_off, damaged

HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
_NAMESPACE = "{http://www.w3.org/2000/svg}"
_SIMPLIFY = "Simplify it, or export it as PNG"
_PLAIN = "Save it as plain SVG"
# Without these a file has no picture and no text. Searching for them is far quicker than parsing.
_SIGNS = (b"<image", b":image", b"feImage", b"<text", b":text", b"\0")


class Needs(NamedTuple):
    links: tuple[str, ...] = ()  # to pictures, as the file spells them
    has_text: bool = False


class Document(NamedTuple):
    root: Element
    body: bytes | None  # the file from its root's start tag on, if that is the same XML by itself


class _RootFoundError(Exception):
    pass


def parse(data: bytes) -> Document:
    data = _unpacked(data)
    check_limit(data.count(b"<"), limits.MAX_SVG_TAGS, "tags", _SIMPLIFY)
    try:
        start = _check_prolog(data)
        root = ElementTree.fromstring(data)
    except (expat.ExpatError, ElementTree.ParseError, ValueError, LookupError) as error:
        raise damaged("SVG", str(error)) from None
    if name_of(root) != "svg":
        raise BadArtError("the file is XML, but not an SVG drawing", _PLAIN)
    level = [root]
    for _ in range(limits.MAX_SVG_DEPTH):
        if not (level := [child for parent in level for child in parent]):
            return Document(root, None if start is None else data[start:])
    cause = f"its elements are nested over the limit of {limits.MAX_SVG_DEPTH} levels"
    raise BadArtError(cause, _SIMPLIFY)


def needs_of(data: bytes) -> Needs:
    """A file that is no sound SVG needs nothing. Its fault is reported when it is drawn."""
    with suppress(BadArtError):
        if any(map(_unpacked(data).__contains__, _SIGNS)):
            root = parse(data).root
            links = [link for _, link in pictures(root) if not link.startswith("data:")]
            has_text = any(name_of(element) == "text" for element in root.iter())
            return Needs(tuple(dict.fromkeys(links)), has_text)
    return Needs()


def name_of(element: Element) -> str:
    return element.tag.removeprefix(_NAMESPACE)


def link_of(element: Element) -> str:
    return (element.get(HREFS[0]) or element.get(HREFS[1]) or "").strip()


def named(root: Element, *names: str) -> Iterator[Element]:
    return (found for n in names for tag in (_NAMESPACE + n, n) for found in root.iter(tag))


def pictures(root: Element) -> Iterator[tuple[Element, str]]:
    """The elements that show a linked or embedded picture, each with its link."""
    for element in named(root, "image", "feImage"):
        if (link := link_of(element)) and not link.startswith("#"):
            yield element, link


def _unpacked(data: bytes) -> bytes:
    most = limits.MAX_SVG_BYTES
    if data.startswith(b"\x1f\x8b"):
        stream = zlib.decompressobj(wbits=31)
        try:
            data = stream.decompress(data, most + 1)
        except zlib.error:
            raise damaged("SVG") from None
        if len(data) <= most and not stream.eof:
            raise cut_off("SVG")
    if len(data) > most:
        raise BadArtError(f"its XML is over the limit of {most >> 20} MiB", _SIMPLIFY)
    return data


def _check_prolog(data: bytes) -> int | None:
    """Limit the entities. Gives the root's place, unless it depends on what comes before."""
    parser, size, is_plain = expat.ParserCreate(), len(data), b"\0" not in data[:4]
    narrow, count = data if is_plain else data.replace(b"\0", b""), 0

    def declaration(_version: str, encoding: str | None, _standalone: int) -> None:
        nonlocal is_plain
        is_plain &= (encoding or "utf-8").lower() == "utf-8"

    def entity(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        nonlocal size, is_plain, count
        if value is None or not name.isascii() or re.search(r"<|&(?!#|(amp|[lg]t|quot);)", value):
            raise BadArtError(f"its XML entity `{name}` is not plain text", _PLAIN)
        check_limit(count := count + 1, limits.MAX_SVG_ENTITIES, "XML entities or more", _PLAIN)
        size, is_plain = size + len(value) * narrow.count(f"&{name};".encode()), False
        if size > limits.MAX_SVG_BYTES:
            cause = f"its entities expand its XML over the limit of {limits.MAX_SVG_BYTES >> 20}"
            raise BadArtError(f"{cause} MiB", _PLAIN)

    def root(*_: object) -> None:
        raise _RootFoundError(parser.CurrentByteIndex)

    parser.XmlDeclHandler, parser.EntityDeclHandler = declaration, entity
    parser.StartElementHandler = root
    try:
        parser.Parse(data, True)
    except _RootFoundError as found:
        return int(found.args[0]) if is_plain else None
    return None
