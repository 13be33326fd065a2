"""Refusing atlas names that doit cannot take, or that could share an output."""

from collections.abc import Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import folded, refused_here
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.settings import Recipe
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.paths import clashes

_USUAL_CLASH = "pages add `_1`, `_2` to a name, and some disks ignore letter case"


def name_problems(config: str, recipes: Sequence[Recipe]) -> Iterator[Problem]:
    """Check the names of atlases, and of the `each` tables that stand for several."""
    seen: dict[str, Recipe] = {}
    for recipe in recipes:
        if fault := _fault(recipe.name):
            yield Problem(
                config, f"cannot name an atlas {_described(recipe)}: {fault}", "Rename it"
            )
        if (first := seen.setdefault(folded(recipe.name), recipe)) is not recipe:
            yield _clash(config, first, recipe)
    atlases = {recipe.name: recipe for recipe in seen.values() if not recipe.each}
    for one, other, is_inside in clashes(list(map(output_paths, atlases.values())), MANIFEST):
        why = "the first writes files where the second lies" if is_inside else _USUAL_CLASH
        yield _clash(config, atlases[one], atlases[other], why)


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


def _clash(config: str, first: Recipe, second: Recipe, why: str = _USUAL_CLASH) -> Problem:
    cause = f"the atlases {_described(first)} and {_described(second)} could write the same file"
    if first.name == second.name and second.match and not first.match:
        fix = f'To give it settings of its own, add "{second.match}" to `exclude` beside `each`'
        return Problem(config, cause, fix)
    return Problem(config, cause, f"Rename one: {why}")


def _described(recipe: Recipe) -> str:
    return f"`{recipe.name}` ({recipe.match})" if recipe.match else f"`{recipe.name}`"
