"""Telling the descriptor of an atlas or a font by its content, and reading the images it names.

A file that merely mentions an image, as a Tiled map or a particle effect does, is no descriptor.
"""

import html
import json
import plistlib
import re
import struct
from contextlib import suppress
from typing import Any, NamedTuple

from packrat_tasks import limits
from packrat_tasks.cli.files import read_start
from packrat_tasks.text import BadTextError, decode_text

_HEAD = 2048  # bytes, in which a descriptor shows what it may be
_OPENING = re.compile(rb"\A\W*[{<]|\A(bplist|BMF\x03)|\binfo face|\n\s*(size|format) *:|:format=")
_GDX_PAGE = re.compile(r"(?m)^[ \t]*([^\n:]+\.\w+)[ \t]*\n\s*(?:size *: *\d+ *,|format *: *RGB)")


class Descriptor(NamedTuple):
    images: list[str]  # as written; "" for the image that is named like the descriptor
    frames: list[str]  # none for a font
    size: tuple[int, int] | None = None  # of its one page, if it says


def read_descriptor(path: str) -> Descriptor | None:
    is_font = path.lower().endswith(".fnt")  # in any of the many forms that engines have
    return _by_content(path) or (Descriptor([""], []) if is_font else None)


def _by_content(path: str) -> Descriptor | None:
    if not _OPENING.search(read_start(path, _HEAD).replace(b"\0", b"")):
        return None
    data = read_start(path, limits.MAX_DESCRIPTOR_BYTES)
    # The parsers, and looking into what they give, have no one type for a file of another kind.
    with suppress(Exception):
        if data.startswith(b"BMF\x03"):
            return _binary_font(data)
        if data.startswith(b"bplist") or b"<plist" in data[:_HEAD]:
            return _plist(plistlib.loads(data))
        text = _text(data).replace("\r\n", "\n").lstrip()
        if text.startswith("{"):
            return _json(text)
        return _xml(text) if text.startswith("<") else _lines(text)
    return None


def _text(data: bytes) -> str:
    try:
        return decode_text(data)
    except BadTextError:  # BMFont writes a face's name in the system's code page.
        return data.decode("latin-1")


def _json(text: str) -> Descriptor | None:
    if not re.search(r'"(frames|textures|SubTexture|chars|glyphs)"\s*:', text):
        return None
    top = json.loads(text)
    if "chars" in top and "pages" in top:
        return Descriptor([str(page) for page in top["pages"]], [])
    if "glyphs" in top and "atlas" in top:
        return Descriptor([""], [])
    if "SubTexture" in top:
        return Descriptor([str(top["imagePath"])], [*_records(top["SubTexture"])])
    if "frames" not in top:
        pages = top["textures"]
        frames = [name for p in pages for name in _records(p.get("frames", p.get("sprites", [])))]
        return Descriptor([str(page["image"]) for page in pages], frames)
    meta, records = top.get("meta", {}), _records(top["frames"])
    image = meta.get("image") or top.get("file") or ""
    if not records or not all("frame" in r or {"x", "y"} <= r.keys() for r in records.values()):
        return None
    size = (int(meta["size"]["w"]), int(meta["size"]["h"])) if "size" in meta else None
    return Descriptor([str(image)], [*records], size)


def _records(frames: Any) -> dict[str, Any]:
    if isinstance(frames, dict):
        return frames
    return {str(r.get("filename", r.get("name", n))): r for n, r in enumerate(frames)}


def _plist(top: Any) -> Descriptor:
    metadata = top.get("metadata", {})
    image = metadata.get("realTextureFileName") or metadata.get("textureFileName", "")
    return Descriptor([str(image)], [*top["frames"].keys()])


def _xml(text: str) -> Descriptor | None:
    def values(element: str, key: str) -> list[str]:
        found = re.findall(rf"""<(?:{element})\b[^<>]*?\s(?:{key})\s*=\s*(["'])(.*?)\1""", text)
        return [html.unescape(value) for _, value in found]

    if "<TextureAtlas" in text:
        images = values("TextureAtlas", "imagePath") or [""]
        return Descriptor(images, values("SubTexture|sprite", "name|n"))
    if re.search(r"<[Ff]ont\b", text) and re.search(r"<[Cc]hars?\b", text):
        return Descriptor(values("page", "file") or [""], [])
    return None


def _lines(text: str) -> Descriptor | None:
    if text.startswith("info "):
        pages = re.findall(r'(?m)^page .*?\bfile=(?:"(.*?)"|(\S+))', text)
        return Descriptor([quoted or bare for quoted, bare in pages], [])
    if images := re.findall(r"(?m)^:texture=(.+)", text):  # TexturePacker's sheet for Unity
        return Descriptor(images, re.findall(r"(?m)^([^#:\n;]+);", text))
    if _GDX_PAGE.match(text):  # libGDX and Spine
        images = _GDX_PAGE.findall(text)
        names = (line.strip() for line in text.split("\n") if ":" not in line)
        return Descriptor(images, [name for name in names if name and name not in images])
    return None


def _binary_font(data: bytes) -> Descriptor:
    """The third block holds the pages' names."""
    at = 4
    while True:
        kind, length = struct.unpack_from("<BI", data, at)
        at += 5 + length
        if kind == 3:
            return Descriptor(data[at - length : at - 1].decode().split("\0"), [])
