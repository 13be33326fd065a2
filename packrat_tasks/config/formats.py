"""Reading `formats`."""

from collections.abc import Mapping

from packrat_tasks.config.kinds import FLAG, Kind, Text, as_list, spelled
from packrat_tasks.config.tables import TableReader, nearest
from packrat_tasks.exporters import FORMATS, exporter
from packrat_tasks.exporters.base import Option
from packrat_tasks.model import FormatChoice
from packrat_tasks.names import folded
from packrat_tasks.store.manifest import JOURNAL, MANIFEST

_SUFFIX = Text(
    'an ending for file names, such as ".json"', r'[^0-9\0-\x1f/\\:*?"<>|][^\0-\x1f/\\]*'
)
_NAME = Text("a format's name in quotes")


def read_formats(reader: TableReader, where: str, value: object) -> tuple[FormatChoice, ...]:
    entries = as_list(value)
    if not entries:
        reader.complain(f"`{where}` is empty", 'List at least one format, such as "json-array"')
    chosen = [choice for entry in entries if (choice := _read_format(reader, where, entry))]
    reserved = {".png": "the pages", MANIFEST: "the manifest", JOURNAL: "the manifest"}
    taken: dict[tuple[bool, str], str] = {}
    for choice in chosen:
        for suffix in choice.suffixes:
            place = (exporter(choice.name).writes_sheets, folded(suffix))
            if rival := reserved.get(place[1]) or taken.get(place):
                cause = f"in `{where}`, {choice.name} and {rival} both end in {suffix}"
                reader.complain(cause, f"Give {choice.name} another `suffix`")
            taken[place] = choice.name
    return tuple(chosen)


def _read_format(reader: TableReader, where: str, entry: object) -> FormatChoice | None:
    table = entry if isinstance(entry, Mapping) else {"format": entry}
    if "format" not in table:
        reader.complain(f"a table in `{where}` has no `format`", 'Add one: { format = "c" }')
        return None
    written = reader.value(where, table["format"], _NAME)
    if written is None:
        return None
    name = written.strip().lower()
    if name not in FORMATS:
        reader.complain(
            f"`{where}` has the unknown format {spelled(written)}", nearest(name, FORMATS)
        )
        return None

    known = exporter(name)
    kinds = {key: _kind(key, option) for key, option in known.options.items()}
    given = reader.values(f"{where}.{name}", table, kinds | {"suffix": _SUFFIX}, ["format"])
    options = {key: given.get(key, option.default) for key, option in known.options.items()}
    return FormatChoice(name, given.get("suffix", known.suffix), options)


def _kind(key: str, option: Option) -> Kind:
    if isinstance(option.default, bool):
        return FLAG
    return _SUFFIX if key.endswith("_suffix") else Text(option.expected, option.pattern)
