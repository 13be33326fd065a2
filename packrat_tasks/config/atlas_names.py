"""Refusing atlas names that doit cannot take, or that could share an output."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import folded, refused_here
from packrat_tasks.exporters import common_formats, edition_formats, exporter
from packrat_tasks.model.settings import EXTENSIONS, FormatChoice, Recipe
from packrat_tasks.outputs.manifest import MANIFEST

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
    yield from _shared_files(config, [r for r in seen.values() if not r.each])


def stems(recipe: Recipe) -> list[str]:
    """What the paths of an atlas's outputs start with."""
    return [variant.stem for variant in recipe.variants]


def endings(recipe: Recipe) -> list[str]:
    """What they end with, the manifest apart."""
    pages = (EXTENSIONS[image] for image in recipe.settings.image)
    return [*pages, *(suffix for choice in _formats(recipe) for suffix in choice.suffixes)]


def endings_below(recipe: Recipe) -> list[str]:
    """The same, of those in the folder that is named for a stem."""
    formats = (choice for choice in _formats(recipe) if exporter(choice.name).files_below)
    return [suffix for choice in formats for suffix in choice.suffixes]


def common_files(recipe: Recipe) -> list[str]:
    """The paths of the descriptors that all its variants and image types share."""
    return [recipe.name + choice.suffix for choice in common_formats(recipe.settings)]


def _formats(recipe: Recipe) -> list[FormatChoice]:
    settings = recipe.settings
    return [choice for image in settings.image for choice in edition_formats(settings, image)]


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
    if refused_here(name + MANIFEST):
        return "Windows cannot give a file this name"
    return None


def _shared_files(config: str, atlases: list[Recipe]) -> Iterator[Problem]:
    files = [(file, recipe) for recipe in atlases for file in _plain_files(recipe)]
    by_stem = {folded(stem): recipe for recipe in atlases for stem in stems(recipe)}
    owners: dict[str, Recipe] = {}
    for file, recipe in files:
        if (first := owners.setdefault(file, recipe)) is not recipe:
            yield _clash(config, first, recipe)
    for file, recipe in files:
        for number in _PAGE_NUMBER.finditer(file):
            other = owners.get(file[: number.start()] + file[number.end() :])
            if other and other is by_stem.get(file[: number.start()]) and other is not recipe:
                yield _clash(config, other, recipe)
        folder = file
        while folder := folder.rpartition("/")[0]:
            outer = by_stem.get(folder)
            if outer and file.endswith(tuple(map(folded, endings_below(outer)))):
                yield _clash(config, outer, recipe, "the first writes files where the second lies")


def _plain_files(recipe: Recipe) -> list[str]:
    paths = (stem + ending for stem, ending in product(stems(recipe), endings(recipe)))
    return [folded(path) for path in (recipe.name + MANIFEST, *common_files(recipe), *paths)]


def _clash(config: str, first: Recipe, second: Recipe, why: str = _USUAL_CLASH) -> Problem:
    cause = f"the atlases {_told(first)} and {_told(second)} could write the same file"
    if first.name == second.name and second.match and not first.match:
        fix = f'To give it settings of its own, add "{second.match}" to `exclude` beside `each`'
        return Problem(config, cause, fix)
    return Problem(config, cause, f"Rename one: {why}")


def _told(recipe: Recipe) -> str:
    return f"`{recipe.name}` ({recipe.match})" if recipe.match else f"`{recipe.name}`"
