"""The JSON Schema of `packrat.toml`, in draft 7, which editors' TOML plugins read."""

import json
import re
from collections.abc import Mapping
from typing import Any

from packrat_tasks import exporters
from packrat_tasks.config import values
from packrat_tasks.config.formats import option_kinds
from packrat_tasks.config.settings import ART, INHERITED, PROFILE, RULE, SETTINGS, TOP, VARIANT
from packrat_tasks.model.limits import MAX_VARIANTS

Schema = dict[str, Any]

_STRING: Schema = {"type": "string", "minLength": 1}
_DEFAULTS = {row.name: row.default for row in SETTINGS.values() if row.default is not None}
_HELP = {row.name: row.help for row in SETTINGS.values()} | {
    "defaults": "Settings for every atlas. An atlas's value replaces these, but exclusions add up",
    "atlas": "The atlases, by name. Each has `sources` or `each`",
    "profile": "Settings that win over all others when their name is chosen",
    "scale": "The scale of this variant",
    "name": "The text of {variant} in its files' names",
}


def schema_text() -> str:
    inherited = _values(INHERITED) | {
        "formats": _one_or_more(_ref("format"), minItems=1),
        "variants": _one_or_more(_ref("variant"), minItems=1, maxItems=MAX_VARIANTS),
        "sprite": _one_or_more(_ref("rule")),
    }
    settings = {key: _ref(key) for key in inherited}
    atlas = _table(_described(_values(ART)) | settings) | {"not": {"required": [*ART]}}
    atlases = {"type": "object", "additionalProperties": _ref("atlas")}
    profile = _table(_described(_values(PROFILE) | {"atlas": atlases}, defaults={}) | settings)
    own = {key: kind for key, kind in VARIANT.items() if key not in inherited}
    variant = _described(_values(own)) | {key: _ref(key) for key in VARIANT if key not in own}
    top = _values(TOP) | {
        "defaults": _table(settings),
        "atlas": atlases,
        "profile": {"type": "object", "additionalProperties": profile},
    }
    rule = _table(_described(_values(RULE), defaults={}), required=["match"])
    by_frame = [{"required": ["pivot"]}, {"required": ["nine_slice"]}]
    by_tag = [*by_frame, {"required": ["repeat"]}]
    rule["dependencies"] = {"tags": {"anyOf": by_tag}, "frames": {"anyOf": by_frame}}
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "packrat.toml",
        **_table(_described(top)),
        "definitions": {
            **_described(inherited),
            "atlas": atlas,
            "rule": rule,
            "variant": _table(variant),
            "format": _format(),
        },
    }
    word_lists = r'\[\n(?: *(?:"[\w.-]+"|true|false),?\n)+ *\]'  # Each goes on one line.
    text = json.dumps(schema, indent=2)
    return re.sub(word_lists, lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def _format() -> Schema:
    """Packrat's own formats are checked. Any other name may be a plugin's, with any options."""
    names = list(exporters.FORMATS)
    other = _STRING | {"not": {"enum": names}}
    plugin = {"type": "object", "properties": {"format": other}, "required": ["format"]}
    return {"anyOf": [{"enum": names}, other, *map(_format_table, names), plugin]}


def _format_table(name: str) -> Schema:
    exporter = exporters.exporter(name)
    defaults = {"suffix": exporter.suffix} | {k: v.default for k, v in exporter.options.items()}
    options = {k: _option(kind, defaults[k]) for k, kind in option_kinds(name, exporter).items()}
    properties = {"format": {"const": name}} | options
    return _table(properties, required=["format", "file"] if name == "template" else ["format"])


def _option(kind: values.Kind, default: object) -> Schema:
    words = {"description": f"Takes {kind.expected}."}
    return words | ({} if default == "" else {"default": default}) | _value(kind)


def _described(
    schemas: Mapping[str, Schema], defaults: Mapping[str, object] = _DEFAULTS
) -> dict[str, Schema]:
    def notes(key: str) -> Schema:
        words = {"description": re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", _HELP[key]) + "."}
        return words | ({"default": defaults[key]} if key in defaults else {})

    return {key: notes(key) | schema for key, schema in schemas.items()}


def _values(table: Mapping[str, values.Kind]) -> dict[str, Schema]:
    return {key: _value(kind) for key, kind in table.items()}


def _value(kind: values.Kind) -> Schema:
    match kind:
        case values.FLAG:
            return {"type": "boolean"}
        case values.Image(values=names, container=container):
            type_ = {"anyOf": [{"enum": names}, _STRING]}  # Any other may be a plugin's.
            table = _table({"type": type_, "container": _value(container)}, required=["type"])
            return {"anyOf": [{"enum": names}, table]}
        case values.Choice(values=choices):
            return {"enum": choices}
        case values.Integer(least=least, most=most):
            return {"type": "integer", "minimum": least, "maximum": most}
        case values.Number(least=least, most=most):
            return {"type": "number", "minimum": least, "maximum": most}
        case values.Size(side=side):
            return {"anyOf": [_value(side), _row(side, 2)]}
        case values.Cells(size=size, table=cells):
            return {"anyOf": [*_value(size)["anyOf"], _value(cells) | {"required": ["size"]}]}
        case values.Row(item=item, length=length):
            return _row(item, length)
        case values.Bytes(least=least):
            return {"anyOf": [{"type": "integer", "minimum": least}, _text(values.BYTES_PATTERN)]}
        case values.Text(pattern=pattern):
            return _text(pattern)
        case values.Animations(table=one):
            forms = [_value(one.kinds["frames"]), _value(one) | {"required": ["frames"]}]
            return {"type": "object", "additionalProperties": {"anyOf": forms}}
        case values.Durations(item=item):
            return _one_or_more(_value(item))
        case values.Maps():
            layer = _table({"layer": _STRING}, required=["layer"])
            return {"type": "object", "additionalProperties": {"anyOf": [_STRING, layer]}}
        case values.Replacements():
            pair = {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2}
            return _one_or_more(pair)
        case values.Name():
            return _STRING
        case values.OneOrMany(item=item):
            return _one_or_more(_value(item))
        case values.Distinct(item=item):
            return _one_or_more(_value(item), minItems=1, maxItems=MAX_VARIANTS, uniqueItems=True)
        case values.Table(kinds=table):
            return _table(_values(table))
        case values.Either(first=first, second=second):
            return {"anyOf": [_value(first), _value(second)]}
    raise TypeError(f"no schema describes {kind}")


def _text(pattern: str) -> Schema:
    """Editors' expressions have no flags and no `\\0`."""
    if pattern.startswith("(?s)"):
        return {"type": "string"} if re.fullmatch(pattern, "") else _STRING
    return {"type": "string", "pattern": f"^(?:{pattern})$".replace(r"\0", r"\x00")}


def _row(item: values.Kind, length: int) -> Schema:
    return {"type": "array", "items": _value(item), "minItems": length, "maxItems": length}


def _one_or_more(item: Schema, **more: object) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item, **more}]}


def _table(properties: Mapping[str, Schema], **more: object) -> Schema:
    return {"type": "object", "properties": properties, **more, "additionalProperties": False}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
