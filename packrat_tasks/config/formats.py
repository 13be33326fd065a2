"""Reading `formats`."""

from collections.abc import Mapping

from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.names import folded
from packrat_tasks.config.tables import TableReader, nearest
from packrat_tasks.config.values import FLAG, Choice, Kind, Name, Path, Text, as_list, as_toml
from packrat_tasks.exporters import FORMATS, exporter
from packrat_tasks.exporters.base import SUFFIX_PATTERN, Exporter, Option
from packrat_tasks.model.settings import FormatChoice, Recipe
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST
from packrat_tasks.pages.encode import ENCODERS

_SUFFIX = Text('an ending for file names, such as ".json"', SUFFIX_PATTERN)
_TEMPLATE = Path("a template's path in quotes")
_NAME = Name("a format's name in quotes")


def read_formats(reader: TableReader, where: str, value: object) -> tuple[FormatChoice, ...]:
    entries = as_list(value)
    if not entries:
        reader.complain(f"`{where}` is empty", 'List at least one format, such as "json-array"')
    chosen = [choice for entry in entries if (choice := _read_format(reader, where, entry))]
    reserved = {
        **{encoder.extension: "the pages" for encoder in ENCODERS.values()},
        MANIFEST: "the manifest",
        JOURNAL: "the manifest",
    }
    taken: dict[tuple[bool, str], str] = {}
    for choice in chosen:
        known = exporter(choice.name)
        for suffix in choice.suffixes:
            place = (known.writes_sheets and known.uses_parts(choice), folded(suffix))
            if rival := reserved.get(place[1]) or taken.get(place):
                cause = f"in `{where}`, {choice.name} and {rival} both end in {suffix}"
                reader.complain(cause, f"Give {choice.name} another `suffix`")
            taken[place] = choice.name
    return tuple(chosen)


def with_templates(root: str, recipes: list[Recipe]) -> list[Recipe]:
    """The recipes with the text of their templates, whose paths count from the root."""
    if all(choice.name != "template" for r in recipes for choice in r.settings.formats):
        return recipes
    from packrat_tasks.config.templates import read_templates

    return list(read_templates(root, recipes))


def option_kinds(name: str, known: Exporter) -> dict[str, Kind]:
    """The keys of a format's table, apart from `format`."""
    kinds = {key: _option_kind(key, option) for key, option in known.options.items()}
    return {"suffix": _SUFFIX} | kinds | ({"file": _TEMPLATE} if name == "template" else {})


def _read_format(reader: TableReader, where: str, entry: object) -> FormatChoice | None:
    table = entry if isinstance(entry, Mapping) else {"format": entry}
    if "format" not in table:
        reader.complain(f"a table in `{where}` has no `format`", 'Add one: { format = "c" }')
        return None
    written = reader.value(where, table["format"], _NAME)
    if written is None:
        return None
    name = written.strip().lower()
    known = exporter(name) if name in FORMATS else _plugin(reader, where, written, name)
    if known is None:
        return None

    given = reader.values(f"{where}.{name}", table, option_kinds(name, known), ["format"])
    options = {key: given.get(key, option.default) for key, option in known.options.items()}
    suffix = given.get("suffix")
    if name == "template":
        from packrat_tasks.config.templates import suffix_of

        if "file" not in table:
            fix = 'Write it as { format = "template", file = "sprites.lua.j2" }'
            reader.complain(f"a template in `{where}` has no `file`", fix)
        suffix = suffix or suffix_of(options["file"])
    return FormatChoice(name, suffix or known.suffix, {**options, **known.inputs})


def _plugin(reader: TableReader, where: str, written: str, name: str) -> Exporter | None:
    from packrat_tasks.exporters.custom import plugins

    if not plugins.is_installed(name):
        fix = nearest(name, FORMATS.keys() | plugins.installed())
        reader.complain(f"`{where}` has the unknown format {as_toml(written)}", fix)
        return None
    try:
        return plugins.load(name)
    except PackratError as error:
        reader.problems += error.problems
        return None


def _option_kind(key: str, option: Option) -> Kind:
    if isinstance(option.default, bool):
        return FLAG
    if key.endswith("_suffix"):
        return _SUFFIX
    return Choice(option.choices) if option.choices else Text(option.expected, option.pattern)
