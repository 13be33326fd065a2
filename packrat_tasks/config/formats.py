"""Reading `formats`, and holding an atlas's settings to what all of its formats can draw."""

from collections.abc import Mapping, Sequence
from typing import Any

from packrat_tasks.config.kinds import FLAG, Kind, Text, as_list, one_of, spelled
from packrat_tasks.config.tables import TableReader, nearest
from packrat_tasks.errors import PackratError
from packrat_tasks.exporters import FORMATS, exporter
from packrat_tasks.exporters.base import SUFFIX_PATTERN, Exporter, Option
from packrat_tasks.model import FormatChoice, Recipe, Settings
from packrat_tasks.names import folded
from packrat_tasks.store.manifest import JOURNAL, MANIFEST

_SUFFIX = Text('an ending for file names, such as ".json"', SUFFIX_PATTERN)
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


def with_templates(root: str, recipes: list[Recipe]) -> list[Recipe]:
    """The recipes with the text of their templates, whose paths count from the root."""
    if all(choice.name != "template" for r in recipes for choice in r.settings.formats):
        return recipes
    from packrat_tasks.config.templates import read_templates

    return list(read_templates(root, recipes))


def within_limits(reader: TableReader, where: str, given: Mapping[str, Any]) -> Settings:
    """The settings in full. One that was left unset follows the strictest format."""
    settings = Settings(**given)
    limits: dict[str, dict[str, Sequence[object]]] = {}
    for choice in settings.formats:
        for key, allowed in exporter(choice.name).limits.items():
            limits.setdefault(key, {})[choice.name] = allowed

    for key, by_format in limits.items():
        value: Any = getattr(settings, key)
        first, *others = by_format.values()
        common: list[Any] = [v for v in first if all(v in allowed for allowed in others)]
        if value in common:
            continue
        if key not in given and common:
            settings = settings._replace(**{key: common[0]})
            continue
        against = one_of(name for name, allowed in by_format.items() if value not in allowed)
        mend = f"Use {one_of(map(spelled, common))}, or drop" if common else "Drop"
        reader.complain(
            f"`{where}` has {key} = {spelled(value)}, which readers of {against} cannot draw",
            f"{mend} that format from this atlas",
        )
    return _with_turn(reader, where, settings)


def _with_turn(reader: TableReader, where: str, settings: Settings) -> Settings:
    """The formats share their pages, so they must agree on the way that a sprite is turned."""
    ways = {exporter(choice.name).turn: choice.name for choice in settings.formats}
    may_turn = settings.rotate or any(rule.values.get("rotate") for rule in settings.sprite)
    if may_turn and "clockwise" in ways and "anticlockwise" in ways:
        reader.complain(
            f"`{where}` has rotate = true, but {ways['anticlockwise']} turns sprites "
            f"anticlockwise and {ways['clockwise']} clockwise, and they share their pages",
            "Use rotate = false, or give each format an atlas of its own",
        )
    return settings._replace(anticlockwise=may_turn and "anticlockwise" in ways)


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

    kinds = {key: _kind(key, option) for key, option in known.options.items()}
    given = reader.values(f"{where}.{name}", table, kinds | {"suffix": _SUFFIX}, ["format"])
    options = {key: given.get(key, option.default) for key, option in known.options.items()}
    suffix = given.get("suffix")
    if name == "template":
        from packrat_tasks.config.templates import suffix_of

        if "file" not in table:
            mend = 'Write it as { format = "template", file = "sprites.lua.j2" }'
            reader.complain(f"a template in `{where}` has no `file`", mend)
        suffix = suffix or suffix_of(options["file"])
    return FormatChoice(name, suffix or known.suffix, {**options, **known.inputs})


def _plugin(reader: TableReader, where: str, written: str, name: str) -> Exporter | None:
    from packrat_tasks.exporters import plugins

    if not plugins.is_installed(name):
        mend = nearest(name, FORMATS.keys() | plugins.installed())
        reader.complain(f"`{where}` has the unknown format {spelled(written)}", mend)
        return None
    try:
        return plugins.load(name)
    except PackratError as error:
        reader.problems += error.problems
        return None


def _kind(key: str, option: Option) -> Kind:
    if isinstance(option.default, bool):
        return FLAG
    return _SUFFIX if key.endswith("_suffix") else Text(option.expected, option.pattern)
