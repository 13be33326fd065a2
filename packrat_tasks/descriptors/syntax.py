"""Parsing JSON, XML and property lists, with each syntax error as a one-line problem."""

import json
import plistlib
import re
from xml.etree import ElementTree

from packrat_tasks.descriptors.fields import Field, Table

_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")


def parse_json(source: Field, text: str) -> Field:
    try:
        return source._replace(value=json.loads(text, object_pairs_hook=Table))
    except (ValueError, RecursionError) as error:
        source.fail(f"is not valid JSON ({error})")


def parse_xml(source: Field, text: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(_without_declaration(text))
    except ElementTree.ParseError as error:
        source.fail(f"is not valid XML ({error})")


def parse_plist(source: Field, content: str | bytes) -> Field:
    """`content` is the text of an XML property list, or the bytes of a binary one."""
    if isinstance(content, str):
        data, kind = _without_declaration(content).encode(errors="replace"), plistlib.FMT_XML
    else:
        data, kind = content, plistlib.FMT_BINARY
    try:
        return source._replace(value=plistlib.loads(data, fmt=kind, dict_type=Table))
    except Exception as error:  # plistlib raises many types of error for bad input.
        source.fail(f"is not a valid property list ({error})")


def _without_declaration(text: str) -> str:
    """The text is decoded already, and free-tex-packer wrongly puts a comment before this line."""
    return _DECLARATION.sub("", text, count=1)
