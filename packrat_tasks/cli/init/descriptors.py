"""Recognises the descriptor of an atlas or a font by its content, and reads the images it names.

A file that merely mentions an image, as a Tiled map or a particle effect does, is not a descriptor.
"""

import html
import json
import plistlib
import posixpath
import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init.css_sprites import sprites_by_image
from packrat_tasks.descriptors import parse_descriptor
from packrat_tasks.exporters.base import NOTICE
from packrat_tasks.model import limits

_HEAD = 2048  # bytes that are searched for the start of a descriptor
_OPENING = re.compile(
    rb"\A\W*([{<]|gd_resource)|\A(bplist|BMF\x03)|\binfo face|\n\s*(size|format) *:"
    rb"|:(format|texture)=|\bpages *\{|url\(|TexturePacker|SheetInfo|Baked by Packrat"
)
_STYLE_SHEETS = (".css", ".scss", ".less")  # whose sprites may come after any number of rules
_PACKED_LUA = re.compile(
    r"(?im)^--.*(\$TexturePacker:|(created|generated) (with|by|using) TexturePacker)"
    r"|^SheetInfo\.frameIndex\b"
)
_GDX_PAGE = re.compile(r"(?m)^[ \t]*([^\n:]+\.\w+)[ \t]*\n\s*(?:size *: *\d+ *,|format *: *RGB)")


class Descriptor(NamedTuple):
    images: list[str]  # as written; "" for the image that is named like the descriptor
    frames: list[str]  # none for a font
    size: tuple[int, int] | None = None  # of its one page, if it says
    cut: tuple[int, int] | None = None  # the size of its one frame, if that may be hand-made
    shares_name: bool = True  # whether an image that is named like it may be its page


def read_descriptor(path: str) -> Descriptor | None:
    is_font = path.lower().endswith(".fnt")  # in any of the many forms that engines have
    return _by_content(path) or (Descriptor([""], []) if is_font else None)


def _by_content(path: str) -> Descriptor | None:
    is_style_sheet = path.lower().endswith(_STYLE_SHEETS)
    if not (is_style_sheet or _OPENING.search(read_start(path, _HEAD).replace(b"\0", b""))):
        return None
    data = read_start(path, limits.MAX_DESCRIPTOR_BYTES)
    # A file of another kind can make the parsers and lookups below raise almost anything.
    with suppress(Exception):
        if data.startswith(b"BMF\x03"):
            return _binary_font(data)
        if data.startswith(b"bplist") or b"<plist" in data[:_HEAD]:
            return _plist(plistlib.loads(data))
        text = _text(data).replace("\r\n", "\n").lstrip()
        if text.startswith("{"):
            return _json(text)
        if text.startswith("[gd_resource"):
            return _godot(path, text)
        return _xml(text) if text.startswith("<") else _lines(text) or _code(text)
    return None


def _text(data: bytes) -> str:
    try:
        return decode_text(data)
    except BadTextError:  # BMFont writes a face's name in the system's code page.
        return data.decode("latin-1")


def _json(text: str) -> Descriptor | None:
    if '"type": "tileset"' in text and NOTICE in text:  # Any other tileset's image is art.
        top = json.loads(text)
        return Descriptor([top["image"]], [t["properties"][0]["value"] for t in top["tiles"]])
    if not re.search(r'"(frames|textures|SubTexture|chars|glyphs)"\s*:', text):
        return None
    top = json.loads(text)
    if top.get("format") == "packrat":
        return _baked_by_packrat("packrat", text)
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
    if "images" in top and isinstance(top["frames"], list) and isinstance(top["frames"][0], list):
        frames = [*top.get("animations", "")]  # EaselJS
        return Descriptor([*map(str, top["images"])], frames or [""])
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
    if re.search(r"(?m)^:(format=\d|texture=)", text):  # TexturePacker's sheet for Unity
        images = re.findall(r"(?m)^:(?:texture|normalmap)=(.*\S)", text)
        return Descriptor(images or [""], re.findall(r"(?m)^([^#:\n;]+);", text))
    if images := re.findall(r'(?m)^pages *\{\s*name: *"(.*?)"', text):  # and for Defold
        return Descriptor(images, re.findall(r'\bsprites *\{\s*name: *"(.*?)"', text))
    if _GDX_PAGE.match(text):  # libGDX and Spine
        images = _GDX_PAGE.findall(text)
        names = (line.strip() for line in text.split("\n") if ":" not in line)
        return Descriptor(images, [name for name in names if name and name not in images])
    return None


def _code(text: str) -> Descriptor | None:
    """Lua and C count only if a packer wrote them, as a game's own code cuts up sheets too."""
    if NOTICE in text[:_HEAD]:
        if text.startswith("@charset"):
            images = re.findall(r'url\("(.*?)"\)', text)
            return Descriptor([*dict.fromkeys(images)], re.findall(r"(?m)^\.(\S+) \{ ", text))
        if text.startswith("# "):  # The `python` format keeps JSON in a string.
            top = json.loads(text.partition('\nBAKED = r"""')[2].partition('\n"""')[0])
            return Descriptor(top["pages"], [*top["frames"]])
        return _baked_by_packrat("lua" if text.startswith("--") else "c", text)
    if _PACKED_LUA.search(text):
        return _lua(re.sub(r"(?m)^[ \t]*--.*", "", text))
    sprites = sprites_by_image(text)
    names = [name for classes in sprites.values() for name in classes]
    return Descriptor([*sprites], names, shares_name=False) if sprites else None


def _baked_by_packrat(format_name: str, text: str) -> Descriptor | None:
    pages = [p for p in parse_descriptor(Path(), text.encode(), format_name).pages if p.frames]
    names = [frame.name for page in pages for frame in page.frames]
    return Descriptor([page.images[0].text() for page in pages], names) if pages else None


def _lua(code: str) -> Descriptor | None:
    """TexturePacker's, for Corona, LÖVE or Moai. Corona's does not name its page."""
    if not re.search(r"newQuad\s*\(\s*\d|\b(x|u0)\s*=\s*\d", code):
        return None
    images = re.findall(r"""(?:newImage\s*\(|\b(?:texture|image)\s*=)\s*["'](.+?)["']""", code)
    frames = re.findall(r"""(?:\[|\bname\s*=)\s*["'](.+?)["']""", code)
    return Descriptor(images or [""], frames or [""])


def _godot(path: str, text: str) -> Descriptor | None:
    """Godot's editor links by `res://`, and the regions in its other resources are cut by hand."""
    images = re.findall(r'(?m)^\[ext_resource (?=.*type="Texture).*\bpath="(.*?)"', text)
    if not any(image.startswith("res://") for image in images):
        return _baked_by_packrat("godot", text)
    if not re.match(r'.*type="AtlasTexture"', text):
        return None
    boxes = re.findall(r"(?m)^(?:region|margin) = Rect2\((.*)\)", text)
    width, height = (int(sum(float(box.split(",")[n]) for box in boxes)) for n in (2, 3))
    name = posixpath.splitext(posixpath.basename(path))[0]
    return Descriptor(images, [name], cut=(width, height))


def _binary_font(data: bytes) -> Descriptor:
    """The third block holds the pages' names."""
    at = 4
    while True:
        kind, length = struct.unpack_from("<BI", data, at)
        at += 5 + length
        if kind == 3:
            return Descriptor(data[at - length : at - 1].decode().split("\0"), [])
