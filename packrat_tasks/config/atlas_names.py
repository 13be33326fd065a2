"""Refusing atlas names that doit cannot take, or that could share an output."""

from collections.abc import Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import folded, refused_here
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.settings import Recipe
from packrat_tasks.outputs.clashes import Clash, clashes, examples
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.paths import OutputPaths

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
    paths = [output_paths(recipe) for recipe in atlases.values()]
    patterned = [p for p, r in zip(paths, atlases.values(), strict=True) if _sets_names(r)]
    yield from filter(None, (_bad_path(config, each) for each in patterned))
    reported: set[frozenset[str]] = set()
    for clash in clashes(paths):
        one, other = atlases[clash.first.atlas], atlases[clash.second.atlas]
        if (pair := frozenset((one.name, other.name))) not in reported:
            reported.add(pair)
            if _sets_names(one) or _sets_names(other):
                yield _pattern_clash(config, clash)
                return  # One change to a pattern may mend a great many.
            why = (
                "the first writes files where the second lies" if clash.is_inside else _USUAL_CLASH
            )
            if one is not other:  # Otherwise a suffix is the cause, and the bake reports that.
                yield _clash(config, one, other, why)


def _sets_names(recipe: Recipe) -> bool:
    settings = recipe.settings
    return bool(settings.page_name or settings.descriptor_name or settings.variants)


def _bad_path(config: str, paths: OutputPaths) -> Problem | None:
    """A variant's name may spoil a pattern that is sound by itself."""
    for path in (path for kind in paths.kinds() for path in examples(kind)):
        if any(part[:1] in ("", ".") for part in path.split("/")) or refused_here(path):
            fix = "Correct its patterns or its variants' names: no part may start with a dot"
            return Problem(config, f"the atlas `{paths.common.atlas}` cannot write {path}", fix)
    return None


def _pattern_clash(config: str, clash: Clash) -> Problem:
    (one, variant), (other, _), path, _ = clash
    if variant is None:
        cause = f"the atlas `{other}` could write {path}, which is a manifest's name"
        return Problem(config, cause, "Choose another `descriptor_name`")
    if one == other:
        cause, needed = f"two files of the atlas `{one}` could both be {path}", "{variant}"
    else:
        cause, needed = f"the atlases `{one}` and `{other}` could both write {path}", "{atlas}"
    fix = f"Put {needed} in `page_name` and `descriptor_name`, set apart from any page number"
    return Problem(config, cause, fix)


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
