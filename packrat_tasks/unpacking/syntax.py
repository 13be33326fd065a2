"""JSON, XML and property lists, parsed so that no file can ask for much more than its size."""

import json
import plistlib
import re
from xml.parsers import expat

from packrat_tasks.unpacking.ceilings import MAX_XML_DEPTH
from packrat_tasks.unpacking.fields import Field, Table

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


def parse_plist(whole: Field, data: bytes) -> Field:
    """Takes the binary form, or XML that has been vetted."""
    form = plistlib.FMT_BINARY if data.startswith(b"bplist") else plistlib.FMT_XML
    try:
        return whole._replace(value=plistlib.loads(data, fmt=form, dict_type=Table))
    except RecursionError:
        whole.refuse(_TOO_DEEP)
    except Exception as error:  # plistlib has no one type for bad input
        whole.refuse(f"is a damaged property list ({str(error)[:100]})")


def vetted_xml(whole: Field, text: str) -> tuple[str, str]:
    """Well-formed, shallow XML that defines no entities, and the name of its root.

    The declaration goes: its encoding no longer holds, and free-tex-packer puts it after a comment.
    """
    text = _DECLARATION.sub("", text, count=1)
    roots: list[str] = []
    depth = 0

    def enter(name: str, attributes: object) -> None:
        nonlocal depth
        if not depth:
            roots.append(name)
        if (depth := depth + 1) > MAX_XML_DEPTH:
            whole.refuse(_TOO_DEEP)

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    def doctype(name: str, system: str | None, public: str | None, has_definitions: int) -> None:
        if has_definitions:
            whole.refuse("has a DOCTYPE with entities or other definitions", "Remove the DOCTYPE")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        whole.refuse(f"is not XML ({error})")
    return text, roots[0]
