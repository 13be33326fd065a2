"""Errors that only show when a config's atlases are taken together."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters import output_paths
from packrat_tasks.exporters.base import for_atlas
from packrat_tasks.model.settings import Job, Recipe, Rule, Workspace
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.outputs.paths import plain_path
from packrat_tasks.sources.find.discovery import find_art
from packrat_tasks.sources.rules.matching import unused_rules


class _PhaserAtlas(NamedTuple):
    prefix: str
    texture: str
    name: str
    animations: str  # the path of their file, without any hash


def cross_problems(plan: Plan, scanned: Mapping[str, list[str]] | None = None) -> list[Problem]:
    """Call this once every atlas has been baked.

    `scanned` has the names of the sources that this run found, by atlas. The folders are listed
    again only if a rule matches none of those.
    """
    return [*_idle_shared_rules(plan, scanned or {}), *_shared_animation_keys(plan)]


def _idle_shared_rules(plan: Plan, scanned: Mapping[str, list[str]]) -> Iterator[Problem]:
    """Rules that several atlases share, if they match a source in none of them."""
    users: dict[str, list[Recipe]] = {}
    rules: dict[str, dict[tuple[str, ...], Rule]] = {}
    tables: dict[int, set[str]] = {}  # by the identity of a list of rules, which atlases share
    for recipe in plan.atlases:
        listed = recipe.settings.sprite
        if id(listed) not in tables:
            tables[id(listed)] = {rule.where for rule in listed}
            for rule in listed:
                rules.setdefault(rule.where, {})[rule.match] = rule
        for where in tables[id(listed)] - {f"atlas.{recipe.name}.sprite"}:
            users.setdefault(where, []).append(recipe)
    for where, recipes in sorted(users.items()):
        if not any(recipe.allow_empty for recipe in recipes):
            names = chain(
                (name for r in recipes for name in scanned.get(r.name, ())),
                (name for r in recipes for name, _ in find_art(Job(plan.workspace, r)).art),
            )
            yield from unused_rules(plan.workspace.config, list(rules[where].values()), names)


def _shared_animation_keys(plan: Plan) -> Iterator[Problem]:
    """A Phaser game has one list of animations, and drops the second of two with one key.

    Atlases with one texture key stand in for each other, and are never loaded together.
    """
    atlases = sorted(atlas for recipe in plan.atlases for atlas in _for_phaser(recipe))
    # Keys can be equal only where one prefix starts with the other, which sorts them together.
    related: list[list[_PhaserAtlas]] = []
    for atlas in atlases:
        if related and atlas.prefix.startswith(related[-1][0].prefix):
            related[-1].append(atlas)
        else:
            related.append([atlas])
    for group in (group for group in related if group[1:]):
        firsts: dict[str, _PhaserAtlas] = {}
        for atlas in group:
            for key in _animation_keys(plan.workspace, atlas):
                first = firsts.setdefault(key, atlas)
                if first.texture != atlas.texture and first.name != atlas.name:
                    yield _clash(plan.workspace, first.name, atlas.name, key)
                    return  # One prefix fixes them all.


def _for_phaser(recipe: Recipe) -> Iterator[_PhaserAtlas]:
    for choice in recipe.settings.formats:
        if choice.name == "phaser":
            prefix = for_atlas(choice.options["animations_prefix"], recipe.name)
            texture = for_atlas(choice.options["key"], recipe.name)
            path = output_paths(recipe).editions[0].descriptor(choice.options["animations_suffix"])
            yield _PhaserAtlas(prefix, texture, recipe.name, path.plain)


def _animation_keys(workspace: Workspace, atlas: _PhaserAtlas) -> list[str]:
    folder = Folder(workspace)
    listing = folder.read_manifest(atlas.name + manifest.MANIFEST)
    for file in listing.files if listing else ():
        if plain_path(file) == atlas.animations:
            with suppress(
                OSError, ValueError, LookupError
            ):  # Under `packrat check` it may be stale.
                animations = json.loads(read_output(folder.full(file.path)))["anims"]
                return [animation["key"] for animation in animations]
    return []


def _clash(workspace: Workspace, first: str, second: str, key: str) -> Problem:
    cause = f"the atlases `{first}` and `{second}` both give Phaser an animation `{key}`"
    fix = 'Use formats = [{ format = "phaser", animations_prefix = "{atlas}/" }], or rename one'
    return Problem(workspace.config, f"{cause}, and it would play only one of them", fix)
