"""Reading descriptors: one reader for each format, all giving a `ParsedAtlas`.

`packrat check` reads what Packrat wrote, and `packrat unpack` reads what any tool wrote. A reader
sees one file's content. It opens no image and follows no link.
"""

from collections.abc import Callable
from pathlib import Path

from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.files import is_lfs_pointer
from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.descriptors import (
    c_header,
    cocos2d,
    css,
    defold,
    godot,
    libgdx,
    lua,
    packrat,
    starling,
    texture_packer,
    unity,
)
from packrat_tasks.descriptors.fields import Field
from packrat_tasks.descriptors.records import ParsedAtlas

Reader = Callable[[Field, str], ParsedAtlas]
"""Takes the field that stands for the whole file, and the file's text. Raises PackratError."""

READERS: dict[str, Reader] = {  # by the format's name in the config
    "json-array": texture_packer.read,
    "json-hash": texture_packer.read,
    "aseprite": texture_packer.read,
    "c": c_header.read,
    "cocos2d": cocos2d.read,
    "css": css.read,
    "defold": defold.read,
    "exojs": texture_packer.read,
    "godot": godot.read,
    "libgdx": libgdx.read,
    "lua": lua.read,
    "packrat": packrat.read,
    "phaser": texture_packer.read,
    "pixi": texture_packer.read,
    "starling": starling.read,
    "unity": unity.read,
}
WITH_MESHES = {"json-array", "json-hash", "c", "cocos2d", "lua", "packrat", "phaser", "pixi"}
WITH_MESHES |= {"defold", "unity"}

NAME_A_DESCRIPTOR = (
    "Name the atlas's JSON, libGDX .atlas, Starling .xml, .plist, .tpinfo or .tpsheet"
)


def parse_descriptor(path: Path, data: bytes, format_name: str | None = None) -> ParsedAtlas:
    """Raises PackratError. If no format is given, it is detected, among those of other tools."""
    source = Field(path, "", None)
    if is_lfs_pointer(data):
        source.fail("is a Git LFS pointer", "Run `git lfs pull`")
    if data.startswith(b"bplist"):
        return cocos2d.read(source, data)
    try:
        text = decode_text(data)
    except BadTextError as error:
        cause = f"is an image, or text whose {error.cause}"
        source.fail(cause, f"{NAME_A_DESCRIPTOR}, saved as UTF-8")
    read = READERS[format_name] if format_name else _detect(source, text)
    return read(source, text)


def _detect(source: Field, text: str) -> Reader:
    opening = text.lstrip()[:1]
    if opening == "<":
        if "<plist" in text:
            return cocos2d.read
        if "<TextureAtlas" in text or "<SubTexture" in text:
            return starling.read
    elif opening == "{" and packrat.SIGNATURE.search(text):
        return packrat.read
    elif defold.SIGNATURE.search(text):
        return defold.read
    elif unity.SIGNATURE.search(text):
        return unity.read
    elif libgdx.SIGNATURE.search(text):
        return libgdx.read
    elif opening in ("{", "[") or '"frames"' in text:
        return texture_packer.read
    cause = "is in no format that Packrat unpacks" if opening else "is empty"
    raise PackratError([source.problem(cause, NAME_A_DESCRIPTOR)])
