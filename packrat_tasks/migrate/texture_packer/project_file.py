"""Reading the XML of a `.tps` file into plain values."""

import math
from typing import Any
from xml.etree import ElementTree

from packrat_tasks.base.errors import CauseError
from packrat_tasks.base.files import is_lfs_pointer, read_file
from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.model import limits

SAVE_AGAIN = "Restore the file, or save it again from TexturePacker 3 or later"
_NAME_A_PROJECT = "Name a .tps file that TexturePacker saved"
_LARGEST_NUMBER = 1 << 32


def read_project_file(full_path: str) -> dict[str, Any]:
    """Raises CauseError."""
    try:
        data = read_file(full_path, limits.MAX_DESCRIPTOR_BYTES)
    except OSError as error:
        raise CauseError(f"cannot be read ({error.strerror})", _NAME_A_PROJECT) from None
    top = _document(data)
    settings = top.find("struct[@type='Settings']") if top.tag == "data" else None
    if settings is None:
        raise CauseError("is XML, but no TexturePacker project", _NAME_A_PROJECT)
    try:
        return _table(settings)
    except RecursionError:
        raise CauseError("is nested too deeply", SAVE_AGAIN) from None


def _document(data: bytes) -> ElementTree.Element:
    if is_lfs_pointer(data):
        raise CauseError("is a Git LFS pointer", "Run `git lfs pull`")
    try:
        text = decode_text(data).strip()
    except BadTextError:
        if b"\0" not in data:
            raise
        text = "\0"
    if "\0" in text:
        fix = "If it is a project of TexturePacker 2, save it from version 3 or later"
        raise CauseError("is a binary file, but Packrat reads only projects in XML", fix)
    if not text.startswith("<"):
        raise CauseError("is no TexturePacker project" if text else "is empty", _NAME_A_PROJECT)
    if "\n<<<<<<< " in text:
        raise CauseError("has the marks of a merge conflict", "Resolve the conflict")
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        cause = f"is damaged or cut off at line {error.position[0]}"
        raise CauseError(cause, SAVE_AGAIN) from None


def _table(element: ElementTree.Element) -> dict[str, Any]:
    """Several keys in a row share the value that follows them."""
    table: dict[str, Any] = {}
    keys: list[str] = []
    for child in element:
        if child.tag == "key":
            keys.append(child.text or "")
        elif keys:
            table |= dict.fromkeys(keys, _value(keys[0], child))
            keys = []
        else:
            raise CauseError(f"has a <{child.tag}> with no key", SAVE_AGAIN)
    if keys:
        raise CauseError(f"`{keys[0]}` has no value", SAVE_AGAIN)
    return table


def _value(key: str, element: ElementTree.Element) -> Any:
    text = element.text or ""
    match element.tag:
        case "struct" | "map" | "QSize":
            return _table(element)
        case "array":
            return [_value(key, child) for child in element]
        case "true" | "false":
            return element.tag == "true"
        case "int" | "uint" | "double":
            return _number(key, text)
        case "point_f" | "rect":
            return tuple(_number(key, part) for part in text.split(","))
        case "enum":
            return text.strip()
    return text


def _number(key: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= _LARGEST_NUMBER:
        raise CauseError(f"`{key}` has {text[:20]!r} in place of a number", SAVE_AGAIN)
    return int(number) if number.is_integer() else number
