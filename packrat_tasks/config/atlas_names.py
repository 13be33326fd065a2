"""Refusing atlas names that doit cannot take, or that could share an output."""

import re
from collections.abc import Iterator, Sequence

from packrat_tasks.errors import Problem
from packrat_tasks.exporters import exporter
from packrat_tasks.model import Recipe
from packrat_tasks.names import folded
from packrat_tasks.store.manifest import MANIFEST

_USUAL_CLASH = "pages add `_1`, `_2` to a name, and some disks ignore letter case"
_PAGE_NUMBER = re.compile(r"_[1-9][0-9]*")


def name_problems(config: str, recipes: Sequence[Recipe]) -> Iterator[Problem]:
    """Check the names of atlases, and of the `each` tables that stand for several."""
    seen: dict[str, Recipe] = {}
    for recipe in recipes:
        if fault := _fault(recipe.name):
            yield Problem(config, f"cannot name an atlas {_told(recipe)}: {fault}", "Rename it")
        if (first := seen.setdefault(folded(recipe.name), recipe)) is not recipe:
            yield _clash(config, first, recipe)
    yield from _shared_files(config, seen)


def _fault(name: str) -> str | None:
    if name.startswith("_"):
        return "names that start with `_` are reserved"
    if "=" in name or "*" in name:
        return "doit cannot take `=` or `*` in a task's name"
    if any(letter < " " or letter == "\\" or "\ud800" <= letter <= "\udfff" for letter in name):
        return "it holds a backslash or something that is not text"
    if name[1:2] == ":":
        return "Windows would take a letter and a colon for a drive"
    if any(part[:1] in ("", ".") for part in name.split("/")):
        return "it must be a plain path below `output`, with no part that starts with a dot"
    return None


def _shared_files(config: str, by_name: dict[str, Recipe]) -> Iterator[Problem]:
    atlases = [recipe for recipe in by_name.values() if not recipe.each]
    owners: dict[str, Recipe] = {}
    for recipe in atlases:
        for file in _plain_files(recipe):
            if (first := owners.setdefault(file, recipe)) is not recipe:
                yield _clash(config, first, recipe)
    for recipe in atlases:
        for file in _plain_files(recipe):
            for number in _PAGE_NUMBER.finditer(file):
                other = owners.get(file[: number.start()] + file[number.end() :])
                if other and folded(other.name) == file[: number.start()] and other is not recipe:
                    yield _clash(config, other, recipe)
    for recipe in atlases:
        for outer in _enclosing(recipe, by_name):
            if any(file.endswith(_sheet_suffixes(outer)) for file in _plain_files(recipe)):
                yield _clash(config, outer, recipe, "the first writes files where the second lies")


def _enclosing(recipe: Recipe, by_name: dict[str, Recipe]) -> Iterator[Recipe]:
    """The atlases in whose folder of sheets this one lies."""
    name = folded(recipe.name)
    while name := name.rpartition("/")[0]:
        if name in by_name and not by_name[name].each:
            yield by_name[name]


def _sheet_suffixes(recipe: Recipe) -> tuple[str, ...]:
    formats = (choice for choice in recipe.settings.formats if exporter(choice.name).writes_below)
    return tuple(folded(suffix) for choice in formats for suffix in choice.suffixes)


def _plain_files(recipe: Recipe) -> list[str]:
    suffixes = [
        ".png",
        MANIFEST,
        *(s for choice in recipe.settings.formats for s in choice.suffixes),
    ]
    return [folded(recipe.name + suffix) for suffix in suffixes]


def _clash(config: str, first: Recipe, second: Recipe, why: str = _USUAL_CLASH) -> Problem:
    cause = f"the atlases {_told(first)} and {_told(second)} could write the same file"
    return Problem(config, cause, f"Rename one: {why}")


def _told(recipe: Recipe) -> str:
    return f"`{recipe.name}` ({recipe.match})" if recipe.match else f"`{recipe.name}`"
