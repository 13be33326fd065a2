"""The typed declarations of the settings, which stand between marks in hand-written modules."""

import json
import re
from collections.abc import Iterator

from packrat_tasks.config import values
from packrat_tasks.config.settings import SELECTORS, SETTINGS, VARIANT, Scope, Setting

FILES = ("packrat_tasks/model/settings.py", "packrat_tasks/config/api.py")

# For the lists of tables: the type once validated, the default, and the type as written.
_TABLES = {
    "formats": (
        "tuple[FormatChoice, ...]",
        "(_DEFAULT_FORMAT,)",
        "str | Sequence[str | Mapping[str, str | bool]]",
    ),
    "variants": ("tuple[VariantChoice, ...]", "()", "Sequence[Variant]"),
    "sprite": ("tuple[Rule, ...]", "()", "Sequence[SpriteRule]"),
}


def with_declarations(text: str) -> str:
    """A module with each of its generated parts written anew."""
    parts = {
        "choices": [line for row in SETTINGS.values() for line in _alias(row)],
        "settings": list(map(_field, _rows("atlas", "atlas or rule"))),
        "sprite settings": [
            _field(r) for r in _rows("atlas or rule", "rule") if r.name not in SELECTORS
        ],
        "rule keys": list(map(_key, _rows("rule", "atlas or rule"))),
        "variant keys": [_key(row) for row in SETTINGS.values() if row.name in VARIANT],
        "atlas keys": list(map(_key, _rows("finding", "atlas", "atlas or rule"))),
    }

    def written(found: re.Match[str]) -> str:
        return "".join(f"{found[1]}{line}\n" for line in [found[2], *parts[found[3]], found[4]])

    marks = r"(?ms)^( *)(# Generated from config/settings.py: ([a-z ]+))$.*?(# End of generated)\n"
    return re.sub(marks, written, text)


def _rows(*scopes: Scope) -> list[Setting]:
    return [row for row in SETTINGS.values() if row.scope in scopes]


def _alias(row: Setting) -> Iterator[str]:
    """A name for the words that a setting takes, for the steps that receive it."""
    kind = row.kind.item if isinstance(row.kind, values.Distinct) else row.kind
    if isinstance(kind, values.Either):
        kind = kind.first if isinstance(kind.first, values.Choice) else kind.second
    if isinstance(kind, values.Choice) and kind != values.FLAG:
        words = [json.dumps(v) if isinstance(v, str) else str(v) for v in kind.values]
        if len(line := f"{_alias_name(row)} = Literal[{', '.join(words)}]") <= 100:
            yield line
        else:
            yield from (f"{_alias_name(row)} = Literal[", *(f"    {w}," for w in words), "]")


def _alias_name(row: Setting) -> str:
    return row.name.title().replace("_", "") + "Type" * isinstance(row.kind, values.Distinct)


def _field(row: Setting) -> str:
    if row.kind is None:
        return "{}: {} = {}".format(row.name, *_TABLES[row.name])
    valid = _types(row.kind, row)[0]
    if row.default is not None:
        return f"{row.name}: {valid} = " + repr(row.kind.read(row.default)).replace("'", '"')
    is_list = isinstance(
        row.kind, values.OneOrMany | values.Replacements | values.Maps | values.Animations
    )
    return f"{row.name}: {valid} = ()" if is_list else f"{row.name}: {valid} | None = None"


def _key(row: Setting) -> str:
    written = _types(row.kind, row)[1] if row.kind else _TABLES[row.name][2]
    return (
        f"{row.name}: Required[{written}]" if row.unset == "required" else f"{row.name}: {written}"
    )


def _types(kind: values.Kind, row: Setting) -> tuple[str, str]:
    """The type of a value once it is validated, and as a user may write it."""
    match kind:
        case values.FLAG:
            return "bool", "bool"
        case values.Image():
            return "str", f"model.{_alias_name(row)} | ImageTable"
        case values.Choice():
            return _alias_name(row), f"model.{_alias_name(row)}"
        case values.Integer():
            return "int", "int"
        case values.Number():
            return "float", "float"
        case values.Animations():
            return "tuple[ListedAnimation, ...]", "Mapping[str, Sequence[str] | AnimationTable]"
        case values.Maps():
            return "tuple[MapChoice, ...]", "Mapping[str, str | Mapping[str, str]]"
        case values.Replacements():
            return "tuple[tuple[str, str], ...]", "Sequence[Sequence[str]]"
        case values.Path():
            return "str", "StrPath"
        case values.Name() | values.Text():
            return "str", "str"
        case values.Size():
            return "tuple[int, int]", "int | Sequence[int]"
        case values.Cells():
            return "Grid", "int | Sequence[int] | GridTable"
        case values.Row(item=item, length=length):
            valid, written = _types(item, row)
            return f"tuple[{', '.join([valid] * length)}]", f"Sequence[{written}]"
        case values.OneOrMany(item=one) | values.Distinct(item=one):
            valid, written = _types(one, row)
            return f"tuple[{valid}, ...]", f"{written} | Sequence[{written}]"
        case values.Table():
            return "dict[str, int]", "Mapping[str, int | str]"
        case values.Either(first=first, second=second):
            (valid, written), (other_valid, other_written) = _types(first, row), _types(second, row)
            return f"{valid} | {other_valid}", f"{written} | {other_written}"
    raise TypeError(f"no type describes {kind}")
