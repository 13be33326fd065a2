"""Reading a config's tables, collecting every problem instead of stopping at the first."""

from collections.abc import Collection, Mapping
from typing import Any

from packrat_tasks.base.errors import Problem
from packrat_tasks.config.values import Kind, WrongValueError, as_toml, one_of


class TableReader:
    """`where` is always the dotted name of a table or key, such as `atlas.ui.padding`."""

    def __init__(self, config: str) -> None:
        self.problems: list[Problem] = []
        self._config = config

    def complain(self, cause: str, fix: str) -> None:
        self.problems.append(Problem(self._config, cause, fix))

    def table(self, where: str, value: object) -> Mapping[str, object]:
        if isinstance(value, Mapping):
            return value
        heading = f"[{where}.NAME]" if where in ("atlas", "profile") else f"[{where}]"
        self.complain(f"`{where}` must be a table, not {as_toml(value)}", f"Write it as {heading}")
        return {}

    def value(self, where: str, value: object, kind: Kind) -> Any:
        """The value as its kind reads it, or None if it is wrong."""
        try:
            return kind.read(value)
        except WrongValueError as error:
            fix = error.args[0] if error.args else f"Use {kind.expected}"
            self.complain(f"`{where}` cannot be {as_toml(value)}", fix)
            return None

    def values(
        self,
        where: str,
        table: Mapping[str, object],
        kinds: Mapping[str, Kind],
        nested: Collection[str] = (),
        misplaced: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """The table's right values. The caller reads the `nested` keys.

        `misplaced` says where keys belong that are known, but not here.
        """
        found = {}
        for key, value in table.items():
            name = f"{where}.{key}" if where else key
            if key in kinds:
                found[key] = self.value(name, value, kinds[key])
            elif misplaced and key in misplaced:
                self.complain(f"`{name}` is out of place", f"Move it {misplaced[key]}")
            elif key not in nested:
                self.complain(f"unknown key `{name}`", nearest(str(key), [*kinds, *nested]))
        return {key: value for key, value in found.items() if value is not None}


def nearest(word: str, known: Collection[str]) -> str:
    """A fix for a word that is not among those known."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower().replace("-", "_"), known, 1)
    if close:
        return f"Perhaps you meant `{close[0]}`"
    return f"Use {one_of(f'`{choice}`' for choice in sorted(known))}"
