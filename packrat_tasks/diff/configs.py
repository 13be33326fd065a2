"""The configs of a revision. Its code is never run."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import joined, relative
from packrat_tasks.config.api import Project, as_tables
from packrat_tasks.config.toml_file import read_toml
from packrat_tasks.config.validation import validate
from packrat_tasks.config.workspace import profile_variable
from packrat_tasks.diff.checkout import Checkout
from packrat_tasks.diff.dodo import configs_in
from packrat_tasks.exporters import inputs
from packrat_tasks.model.settings import Recipe, Workspace
from packrat_tasks.tasks.config_source import ConfigSource


class Today(NamedTuple):
    """The project in the work tree. If it cannot be loaded, it has no sources and no plans."""

    dodo: str  # its real path
    profile: str
    sources: Sequence[ConfigSource] = ()
    plans: Sequence[Plan] = ()


def configs_at(
    checkout: Checkout, label: str, today: Today, notes: list[str]
) -> Iterator[tuple[Workspace, list[Recipe]]]:
    """Each is rooted in the checkout. One that did not exist then is left out."""
    folder = os.path.dirname(today.dodo)
    for source in _sources(checkout, label, today, notes):
        if isinstance(source.config, Project):
            file, name, root = today.dodo, source.project_name, folder
            tables = as_tables(source.config, name)
        else:
            file = os.path.normpath(os.path.join(folder, source.config))
            name, root = relative(file, folder), os.path.dirname(file)
            if not _provide(checkout, file):
                continue
            tables = read_toml(checkout.copy_of(file), name)
        if file in checkout.borrowed:
            shown = relative(file, folder)
            notes.append(f"Git does not hold {shown}, so changes to it are not shown.")
        yield _validated(checkout, name, root, tables, today)


def _provide(checkout: Checkout, file: str) -> bool:
    """Whether a revision has a config. Today's stands in until it is added to git."""
    checkout.provide([file])
    checkout.borrow([file], untracked=True)
    checkout.fill([file])
    return checkout.has(file)


def _sources(
    checkout: Checkout, label: str, today: Today, notes: list[str]
) -> Sequence[ConfigSource]:
    """What the dodo file of that revision names, or else what today's does."""
    folder, name = os.path.split(today.dodo)
    in_python = any(isinstance(source.config, Project) for source in today.sources)
    if not _provide(checkout, today.dodo):
        return [source for source in today.sources if not isinstance(source.config, Project)]
    code, is_same = Path(checkout.copy_of(today.dodo)).read_bytes(), False
    with suppress(OSError):
        is_same = code.splitlines() == Path(today.dodo).read_bytes().splitlines()
    if is_same and today.sources and not in_python:
        return today.sources
    if configs := configs_in(code):
        return [ConfigSource(c, folder, f"{name}:{creator}", "") for creator, c in configs.items()]
    if not today.sources:
        cause = "its config cannot be told without running it"
        raise PackratError([Problem(name, cause, "Mend the work tree's, which `doit list` tries")])
    if b"atlas_tasks" not in code and b"atlas_tasks" in Path(today.dodo).read_bytes():
        return []
    notes.append(
        f"{name} is not run as it was at {label}, so changes to the settings and the list of "
        "atlases that it computes are not shown."
    )
    return today.sources


def _validated(
    checkout: Checkout, name: str, root: str, tables: Mapping[str, object], today: Today
) -> tuple[Workspace, list[Recipe]]:
    """A profile that is newer than the revision changes nothing there."""
    profile, profiles = today.profile or profile_variable(), tables.get("profile", {})
    if profile and today.plans and isinstance(profiles, Mapping):
        tables = {**tables, "profile": {profile: {}, **profiles}}
    os.makedirs(copy := checkout.copy_of(root), exist_ok=True)
    workspace, recipes = validate(name, copy, tables, profile)
    used = (item for recipe in recipes for item in inputs(recipe.settings))
    templates = {os.path.normpath(joined(root, i.name)) for i in used if i.kind == "template"}
    if checkout.provide(templates):
        workspace, recipes = validate(name, copy, tables, profile)
    known = [plan.workspace for plan in today.plans]
    if current := next((w for w in known if w.config == name), known[0] if known else None):
        return workspace._replace(cache=current.cache, cache_size=current.cache_size), recipes
    return workspace._replace(cache=checkout.original_of(workspace.cache)), recipes
