"""The text of a config once it has the imported atlases."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from packrat_tasks.bake.plan import Plan, make_plan
from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.base.names import composed, folded, joined, relative
from packrat_tasks.config.editing import ConfigFile
from packrat_tasks.config.settings import ADDED_UP
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.config.validation import validate
from packrat_tasks.config.values import as_list
from packrat_tasks.exporters import output_paths
from packrat_tasks.migrate import defaults, places
from packrat_tasks.migrate.records import Imported, ImportedAtlas, Table
from packrat_tasks.migrate.toml_text import atlas_text, keys_text, origins
from packrat_tasks.model.settings import DEFAULT_OUTPUT, Job, Recipe, Settings
from packrat_tasks.sources.find.discovery import find_art

_INTRODUCTION = "# Sprite atlases for Packrat. Paths count from this file.\n"


class Move(NamedTuple):
    """An atlas of the other tool, and the one of the config that takes its place."""

    old: ImportedAtlas
    job: Job
    is_new: bool  # or else the config had its table already


class Merged(NamedTuple):
    text: str
    plan: Plan
    moves: list[Move]
    notes: list[str]  # on what had to change in the config's own part


class _Entry(NamedTuple):
    name: str
    argument: str
    old: ImportedAtlas
    is_new: bool


def merge(file: ConfigFile, projects: Mapping[str, Imported]) -> Merged:
    """`projects` are by the file or folder that was named. Raises PackratError."""
    root, data = os.path.dirname(file.path), parse_toml(file.text)
    before = make_plan(*file.load(file.text)) if data.get("atlas") else None
    entries = list(_entries(projects, before, origins(file.text)))
    text, notes = file.text, list[str]()
    if new := [entry for entry in entries if entry.is_new]:
        top = {k: v for e in new for k, v in projects[e.argument].top.items()}
        text, notes = _with_tables(file, root, new, top)
    plan = make_plan(*file.load(text))
    recipes = {recipe.name: recipe for recipe in plan.atlases}
    for recipe in before.atlases if before else ():
        if _but_for_names(recipe) != _but_for_names(recipes[recipe.name]):
            cause = f"cannot be extended without changing the atlas `{recipe.name}`"
            raise PackratError([Problem(file.shown, cause, "Move [defaults] into its table")])
    moves = [Move(e.old, Job(plan.workspace, recipes[e.name]), e.is_new) for e in entries]
    return Merged(text, plan, moves, notes)


def _but_for_names(recipe: Recipe) -> Settings:
    return recipe.settings._replace(page_name=None, descriptor_name=None)


def _entries(
    projects: Mapping[str, Imported], before: Plan | None, imported: Mapping[str, str]
) -> Iterator[_Entry]:
    """An atlas that the config has already keeps its table, however that has been edited."""
    free = before.atlases if before else []
    tables = before.each_recipes if before else []
    taken = {folded(recipe.name) for recipe in (*free, *tables)}
    for argument, project in projects.items():
        for old in project.atlases:
            kin = [recipe for recipe in free if imported.get(recipe.name) == argument]
            sources = tuple(map(posixpath.normpath, old.table.get("sources", ())))
            matches = chain(
                (r for r in kin if r.name == old.name or len(project.atlases) == 1),
                (r for r in free if before and _writes(Job(before.workspace, r), old)),
                (r for r in kin if r.sources == sources),
            )
            if found := next(matches, None):
                free.remove(found)
                yield _Entry(found.name, argument, old, is_new=False)
                continue
            names = chain([old.name], (f"{old.name}-{number}" for number in count(2)))
            name = composed(next(name for name in names if folded(name) not in taken))
            taken.add(folded(name))
            yield _Entry(name, argument, old, is_new=True)


def _writes(job: Job, old: ImportedAtlas) -> bool:
    paths = (places.in_output(job, path) for path in old.old_descriptors[:1])
    return any(map(output_paths(job.recipe).role_of, paths))


def _with_tables(
    file: ConfigFile, root: str, new: Sequence[_Entry], top: Table
) -> tuple[str, list[str]]:
    tables = {e.name: places.with_name_spelt_out(e.old.table, e.old.name) for e in new}
    fail_on(_outside(root, new, top))
    folders = [folder for table in tables.values() for folder in places.folders_of(table)]
    wanted = places.common_folder(
        [*folders, *filter(None, [top.get("output")])] or [DEFAULT_OUTPUT]
    )

    document, notes = file.document(), list[str]()
    is_fresh = not document
    output = wanted if is_fresh else _output_for(document, file, wanted, notes)
    placed: dict[str, Table] = {n: places.below(t, n, output) for n, t in tables.items()}
    jobs = _jobs_of(file, root, new, placed)

    if is_fresh:
        common = defaults.shared(root, placed)
        text = (file.text.rstrip("\n") + "\n\n" if file.text.strip() else "") + _INTRODUCTION
        text += keys_text({**top, "output": output})
        text += f"\n# What the atlases share.\n[defaults]\n{keys_text(common)}" if common else ""
    else:
        common = _harmless_defaults(document, root, placed, jobs, notes)
        keys = {k: v for k, v in {**top, "output": output}.items() if k not in document}
        if output == DEFAULT_OUTPUT:
            keys.pop("output", None)
        text = _with_top_keys(document.as_string(), keys)
        text += "" if text.endswith("\n") else "\n"
    for entry in new:
        table = placed[entry.name]
        for key, value in common.items():
            table = defaults.under(root, entry.name, table, key, value) or table
        lost = [f.setting for f in entry.old.findings if f.status == "unsupported"]
        text += "\n" + atlas_text(entry.name, table, entry.argument, list(dict.fromkeys(lost)))
    for recipe in file.load(text)[1]:
        if recipe.name in jobs and recipe.settings != jobs[recipe.name].recipe.settings:
            cause = f"its [defaults] would change the imported atlas `{recipe.name}`"
            raise PackratError([Problem(file.shown, cause, "Move them to the atlases' tables")])
    return text, notes


def _with_top_keys(text: str, keys: Table) -> str:
    """They follow the opening comment. tomlkit may put them inside a table, after dotted keys."""
    lines = re.split("(?<=\n)", text)
    end = next(number for number, line in enumerate(lines) if not line.startswith("#"))
    return "".join([*lines[:end], keys_text(keys), *lines[end:]])


def _outside(root: str, new: Sequence[_Entry], top: Table) -> Iterator[Problem]:
    for entry in new:
        for folder in (*places.folders_of(entry.old.table), top.get("output", ".")):
            if (
                os.path.isabs(folder)
                or folder.split("/")[0] == ".."
                or not places.is_inside(root, folder)
            ):
                cause = f"its atlas goes to {folder}, which is outside this folder"
                fix = "Run `packrat import` in a folder that holds both"
                yield Problem(entry.old.origin, cause, fix)


def _jobs_of(
    file: ConfigFile, root: str, new: Sequence[_Entry], tables: Mapping[str, Table]
) -> dict[str, Job]:
    """Each table by itself, so that a problem is laid to the project that it comes from."""
    jobs, problems = {}, list[Problem]()
    for entry in new:
        try:
            workspace, (recipe,) = validate(
                file.shown, root, {"atlas": {entry.name: tables[entry.name]}}
            )
            jobs[entry.name] = Job(workspace, recipe)
        except PackratError as error:
            problems += (problem._replace(file=entry.old.origin) for problem in error.problems)
    fail_on(problems)
    return jobs


def _output_for(document: Any, file: ConfigFile, wanted: str, notes: list[str]) -> str:
    """The config's `output`, widened to hold `wanted`. Of its atlases, only the manifests move."""
    root, data = os.path.dirname(file.path), document.unwrap()
    output = relative(joined(root, os.path.expanduser(data.get("output", DEFAULT_OUTPUT))), root)
    atlases, common = data.get("atlas", {}), data.get("defaults", {})
    if not places.is_inside(root, output):
        cause = f"its `output`, {output}, is outside this folder, and an import writes only inside"
        fix = "Run `packrat import` in a folder that holds both the art and the atlases"
        raise PackratError([Problem(file.shown, cause, fix)])
    if places.holds(output, wanted):
        return output
    if not atlases and "output" not in data:
        return wanted
    wider = places.common_folder([output, wanted])
    if key := next(_tied_to_output(data), None):
        cause = (
            f"its `output`, {output}, does not hold {wanted}, "
            f"and with `{key}` a change of it could break the game"
        )
        fix = (
            f"Move the old atlas into {output}, in its project and in the game. "
            f'Or set output = "{wider}" and adapt the game to that'
        )
        raise PackratError([Problem(file.shown, cause, fix)])
    if "output" in data:
        document["output"] = wider
    for name, table in atlases.items():
        for key in places.PATTERNS:
            pattern = (common | table).get(key, "").removeprefix("./")
            document["atlas"][name][key] = f"{posixpath.relpath(output, wider)}/{pattern}"
    for key in common.keys() & places.PATTERNS:
        del document["defaults"][key]
    notes.append(f'Its `output` is now "{wider}", to hold the imported atlases too.')
    if atlases:
        notes.append("The earlier atlases keep their places, but their manifests move there.")
    return wider


def _tied_to_output(data: Table) -> Iterator[str]:
    """Keys with which a game loads `bundles.json` or a manifest, or a profile moves files."""
    profiles = list(data.get("profile", {}).values())
    profiles += [table for each in profiles for table in each.get("atlas", {}).values()]
    tables = [data, data.get("defaults", {}), *data.get("atlas", {}).values(), *profiles]
    yield from (key for key in ("bundles", "hashed_names") if any(t.get(key) for t in tables))
    if any(key in table for key in ("output", *places.PATTERNS) for table in profiles):
        yield "profile"


def _harmless_defaults(
    document: Any, root: str, tables: Mapping[str, Table], jobs: Mapping[str, Job], notes: list[str]
) -> dict[str, Any]:
    """The defaults that stay. One that a table cannot override goes to the config's own atlases."""
    staying = {}
    for key, value in document.unwrap().get("defaults", {}).items():
        if key == "exclude":
            is_harmless = all(_keeps_art(job, value) for job in jobs.values())
        else:
            is_harmless = all(defaults.under(root, *atlas, key, value) for atlas in tables.items())
        if is_harmless:
            staying[key] = value
            continue
        item = document["defaults"].item(key)
        del document["defaults"][key]
        for table in document.get("atlas", {}).values():
            if key in table and key in ADDED_UP:
                table[key] = [*as_list(value), *as_list(table.unwrap()[key])]
            elif key not in table:
                table[key] = item
        notes.append(f"`{key}` has moved from [defaults] to the atlases that used it.")
    return staying


def _keeps_art(job: Job, exclude: object) -> bool:
    table = {"sources": list(job.recipe.sources), "exclude": exclude}
    _, (with_exclusions,) = validate("", job.workspace.root, {"atlas": {"a": table}})
    narrowed = job.recipe._replace(exclude=job.recipe.exclude + with_exclusions.exclude)
    return find_art(job).art == find_art(Job(job.workspace, narrowed)).art
