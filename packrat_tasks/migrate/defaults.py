"""`[defaults]` that make imported tables shorter, and change nothing that they bake."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from packrat_tasks.base.errors import PackratError
from packrat_tasks.config.settings import ADDED_UP, ART, SETTINGS
from packrat_tasks.config.validation import validate
from packrat_tasks.migrate.records import Table
from packrat_tasks.model.settings import Recipe

# What undoes a default, where the setting's own default cannot be written.
_UNDOING: dict[str, Table] = {
    "variants": {"scales": [1]},
    "sprite": {"sprite": []},
    "color_key": {"color_key": False},
}


def shared(root: str, tables: Mapping[str, Table]) -> dict[str, Any]:
    """The values that most of the tables have, and that the others can override."""
    found = {}
    for key in dict.fromkeys(key for table in tables.values() for key in table):
        values = [table[key] for table in tables.values() if key in table]
        commonest = max(values, key=values.count)
        if key in (*ART, "sprite") or values.count(commonest) <= max(1, len(tables) / 2):
            continue
        if all(under(root, *atlas, key, commonest) is not None for atlas in tables.items()):
            found[key] = commonest
    return found


def under(root: str, name: str, table: Table, key: str, value: object) -> Table | None:
    """The table as it must be written under one default. None if that would change it anyway."""
    if key in table and table[key] == value and key != "sprite":
        return {k: v for k, v in table.items() if k != key}
    if key in table and key not in (*ADDED_UP, "sprite"):
        return table
    wanted = _recipe(root, name, table, {})
    usual = SETTINGS[key].default
    undoing = _UNDOING.get(key, {} if usual is None else {key: usual})
    choices = (table, {**table, **undoing})
    return next((t for t in choices if _recipe(root, name, t, {key: value}) == wanted), None)


def _recipe(root: str, name: str, table: Table, defaults: Table) -> Recipe | None:
    with suppress(PackratError):
        return validate("", root, {"defaults": defaults, "atlas": {name: table}})[1][0]
    return None
