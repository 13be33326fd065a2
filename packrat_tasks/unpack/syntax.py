"""JSON, XML and property lists, parsed so that no file can ask for much more than its size."""

import io
import json
import plistlib
import re
from itertools import zip_longest
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from packrat_tasks.model.limits import MAX_XML_DEPTH, MAX_XML_ELEMENTS
from packrat_tasks.unpack.fields import Field, Table, quoted

_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")
_TOO_DEEP = "is nested far too deeply for an atlas"


def parse_json(whole: Field, text: str) -> Field:
    try:
        return whole._replace(value=json.loads(text, object_pairs_hook=Table))
    except json.JSONDecodeError as error:
        whole.refuse(f"is not JSON at line {error.lineno}, column {error.colno} ({error.msg})")
    except ValueError:
        whole.refuse("holds a number with thousands of digits")
    except RecursionError:
        whole.refuse(_TOO_DEEP)


def parse_xml(whole: Field, text: str) -> Element:
    """Shallow XML that defines no entities.

    The declaration goes: its encoding no longer holds, and free-tex-packer puts it after a comment.
    """
    whole.check_count("elements", text.count("<") - text.count("</"), MAX_XML_ELEMENTS)
    builder, depth = TreeBuilder(), 0

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_XML_DEPTH:
            whole.refuse(_TOO_DEEP)
        builder.start(name, attributes)

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(name)

    def doctype(name: str, system: str | None, public: str | None, has_definitions: int) -> None:
        if has_definitions:
            whole.refuse("has a DOCTYPE with entities or other definitions", "Remove the DOCTYPE")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, doctype
    try:
        parser.Parse(_DECLARATION.sub("", text, count=1), True)
    except expat.ExpatError as error:
        whole.refuse(f"is not XML ({error})")
    return builder.close()


def xml_plist(whole: Field, root: Element) -> Field:
    """plistlib would parse the text again, in pieces, which takes minutes over a long comment."""

    def value(element: Element) -> object:
        if element.tag == "array":
            return list(map(value, element))
        if element.tag != "dict":
            return {"true": True, "false": False}.get(element.tag, element.text or "")
        pairs = list(zip_longest(element[::2], element[1::2]))
        for key, item in pairs:
            if key.tag != "key" or item is None or item.tag == "key":
                whole.refuse(f"has keys and values that do not pair up, at {quoted(key.text)}")
        return Table((key.text or "", value(item)) for key, item in pairs)

    return whole._replace(value=value(root[0]) if len(root) else Table())


def binary_plist(whole: Field, data: bytes) -> Field:
    try:
        return whole._replace(value=plistlib.load(_ReadTwiceAtMost(data), dict_type=Table))
    except RecursionError:
        whole.refuse(_TOO_DEEP)
    except Exception:  # plistlib has no one type for bad input
        whole.refuse("is a damaged binary property list", "Restore it, or export the atlas again")


class _ReadTwiceAtMost(io.BytesIO):
    """A binary property list can lay any number of objects over the same bytes."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._allowance = 2 * len(data)

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._allowance -= len(data)
        if self._allowance < 0:
            raise plistlib.InvalidFileException
        return data
