"""The one validation that TOML and Python configs both go through."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.names import composed
from packrat_tasks.config.atlas_names import name_problems
from packrat_tasks.config.formats import read_formats, with_templates
from packrat_tasks.config.settings import (
    ADDED_UP,
    ART,
    FINDING,
    INHERITED,
    PROFILE,
    RULE,
    SELECTORS,
    TOP,
)
from packrat_tasks.config.tables import TableReader, nearest
from packrat_tasks.config.values import Kind, as_list, expand_home
from packrat_tasks.config.variants import read_variants, with_variants, without_keys
from packrat_tasks.config.workspace import make_workspace, profile_variable
from packrat_tasks.model.settings import FrameChoice, Recipe, Rule, Settings, Workspace

_TABLES = ("defaults", "atlas", "profile")
_NESTED = ("formats", "variants", "sprite")
_ALTERNATIVES = (("scales", "variants"), ("sources", "each"))
_AT_TOP = dict.fromkeys(TOP, "to the top, above the first [table]")
_IN_ATLAS = dict.fromkeys(ART, "under [atlas.NAME]")
_IN_TABLE = dict.fromkeys([*INHERITED, *_NESTED], "under [defaults] or [atlas.NAME]")
_IN_RULE = dict.fromkeys(RULE, 'under [[atlas.NAME.sprite]], with match = "GLOB"')


Keys = dict[str, Any]
"""The right values of one table."""


class _Profile(NamedTuple):
    top: Keys
    shared: Keys
    atlases: dict[str, Keys]


def validate(
    config: str, root: str, data: Mapping[str, object], profile: str = ""
) -> tuple[Workspace, list[Recipe]]:
    """Check a config whose paths count from `root`. Raises all its problems together."""
    reader, profile = TableReader(config), profile or profile_variable()
    top = reader.values("", data, TOP, _TABLES, _IN_ATLAS | _IN_RULE | _IN_TABLE)
    defaults = _read_table(reader, "defaults", data.get("defaults", {}), INHERITED)
    atlases = {composed(k): v for k, v in reader.table("atlas", data.get("atlas", {})).items()}
    if not atlases and not reader.problems:
        reader.complain(
            "there is no atlas", 'Add a table such as [atlas.ui] with sources = ["art"]'
        )
    written = reader.table("profile", data.get("profile", {}))
    profiles = {name: _read_profile(reader, name, written[name], atlases) for name in written}
    if profile and profile not in profiles:
        fix = nearest(profile, profiles) if profiles else f"Add the table [profile.{profile}]"
        reader.complain(f"there is no profile `{profile}`", fix)
    chosen = profiles.get(profile, _Profile({}, {}, {}))
    recipes = [_read_atlas(reader, root, *atlas, defaults, chosen) for atlas in atlases.items()]
    if reader.problems:
        raise PackratError([*reader.problems, *name_problems(config, recipes)])
    tops = [top, *(top | each.top for each in profiles.values())]
    workspace = make_workspace(config, root, top | chosen.top, tops)._replace(
        profile=profile,
        has_name_patterns=any(r.settings.page_name or r.settings.descriptor_name for r in recipes),
    )
    return workspace, with_templates(root, recipes)


def _read_profile(
    reader: TableReader, name: str, value: object, atlases: Collection[str]
) -> _Profile:
    where = f"profile.{name}"
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        reader.complain(f"cannot name a profile `{name}`", "Use letters, digits, `-` and `_`")
    table = dict(reader.table(where, value))
    written, own = reader.table(f"{where}.atlas", table.pop("atlas", {})), {}
    shared = _read_table(reader, where, table, PROFILE | INHERITED)
    for atlas, keys in written.items():
        own[composed(atlas)] = _read_table(reader, f"{where}.atlas.{atlas}", keys, ART | INHERITED)
        if atlases and composed(atlas) not in atlases:
            reader.complain(f"`{where}.atlas.{atlas}` names no atlas", nearest(atlas, atlases))
    return _Profile({key: shared.pop(key) for key in PROFILE if key in shared}, shared, own)


def _read_table(reader: TableReader, where: str, value: object, kinds: Mapping[str, Kind]) -> Keys:
    table = reader.table(where, value)
    given = reader.values(where, table, kinds, _NESTED, _AT_TOP | _IN_ATLAS | _IN_RULE)
    if "formats" in table:
        given["formats"] = read_formats(reader, f"{where}.formats", table["formats"])
    if "variants" in table:
        given["variants"] = read_variants(reader, f"{where}.variants", table["variants"])
        if "scales" in table:
            reader.complain(f"`{where}` has both `scales` and `variants`", "Keep one of them")
    if "sprite" in table:
        given["sprite"] = tuple(_read_rules(reader, f"{where}.sprite", table["sprite"]))
    return given


def _overlaid(under: Keys, over: Keys) -> Keys:
    """The keys of both tables. Where they meet, those of `over` win, or are added."""
    replaced = {key for keys in _ALTERNATIVES if over.keys() & keys for key in keys}
    added = {k: under[k] + over[k] for k in (*ADDED_UP, "sprite") if k in under and k in over}
    return {key: under[key] for key in under if key not in replaced} | over | added


def _read_rules(reader: TableReader, where: str, value: object) -> Iterator[Rule]:
    for entry in as_list(value):
        if not isinstance(entry, Mapping) or "match" not in entry:
            fix = f'Start each with [[{where}]] and match = "GLOB"'
            reader.complain(f"a rule in `{where}` has no `match`", fix)
            continue
        values = reader.values(where, entry, RULE, (), _AT_TOP | _IN_ATLAS | _IN_TABLE)
        choice = FrameChoice(values.pop("tags", ()), values.pop("frames", ()))
        _check_narrowing(reader, where, entry)
        match, added = values.pop("match", ()), tuple(key for key in values if key in ADDED_UP)
        only_in = tuple(map(composed, values.pop("only_in", ())))
        yield Rule(where, match, values, added, only_in, choice if any(choice) else None)


def _check_narrowing(reader: TableReader, where: str, rule: Mapping[str, object]) -> None:
    """Any other key would seem to be for those frames alone, but reach the whole source."""
    if "frames" in rule:
        key, narrowed = "frames", ["pivot", "nine_slice"]
    elif "tags" in rule:
        key, narrowed = "tags", ["repeat", "pivot", "nine_slice"]
    else:
        return
    listed = ", ".join(f"`{name}`" for name in narrowed[:-1]) + f" and `{narrowed[-1]}`"
    cause = f"a rule in `{where}` has `{key}`, which only narrows {listed}"
    given = [name for name in rule if name in RULE and name not in SELECTORS]
    if other := next((name for name in given if name not in narrowed), None):
        reader.complain(cause, f"Set `{other}` in another rule")
    elif not given:
        reader.complain(cause, "Add one of them, or remove the rule")
    elif not as_list(rule[key]):
        reader.complain(f"a rule in `{where}` has an empty `{key}`", "List some, or drop the key")


def _read_atlas(
    reader: TableReader, root: str, name: str, table: object, defaults: Keys, profile: _Profile
) -> Recipe:
    where, known_before = f"atlas.{name}", len(reader.problems)
    if not isinstance(table, Mapping):
        reader.complain(f"`{where}` is not an atlas's table", "Put it under [atlas.NAME]")
        return Recipe(name, Settings())
    if inner := [k for k, v in table.items() if isinstance(v, Mapping) and ART.keys() & v]:
        fix = f'Write a name with a dot or a slash in quotes: [atlas."{name}/{inner[0]}"]'
        reader.complain(f"`{where}.{inner[0]}` is an atlas inside an atlas", fix)
        return Recipe(name, Settings())
    own = _read_table(reader, where, table, ART | INHERITED)
    if "sprite" in own:
        defaults = defaults | {"sprite": tuple(_exclusions_of(defaults.get("sprite", ())))}
    given = _overlaid(defaults, own)
    for keys in filter(None, (profile.shared, profile.atlases.get(name))):
        if "variants" in given:  # A profile wins over their keys too.
            given["variants"] = tuple(without_keys(v, keys) for v in given["variants"])
        given = _overlaid(given, keys)
    finding = {key: given.pop(key) for key in (*ART, *FINDING) if key in given}
    listed = [key for key in ART if finding.get(key)]
    if len(listed) > 1:
        reader.complain(f"`{where}` has both `sources` and `each`", "Keep one of them")
    elif not listed and len(reader.problems) == known_before:  # else a typo may be the cause
        reader.complain(f"`{where}` lists no art", 'Add sources = ["FOLDER"], or `each`')

    sources, each, exclude = (finding.get(key, ()) for key in ("sources", "each", "exclude"))
    finding["sources"] = tuple(_from_root(root, path) for path in sources)
    finding["each"] = tuple(_from_root(root, path) + "/" * path.endswith("/") for path in each)
    finding["exclude"] = tuple(glob for path in exclude for glob in _exclusions(root, path))
    return Recipe(name, with_variants(reader, where, given), **finding)


def _exclusions_of(rules: Iterable[Rule]) -> Iterator[Rule]:
    """What still holds of the default rules in an atlas that has its own."""
    for rule in rules:
        if values := {key: value for key, value in rule.values.items() if key in rule.added}:
            yield rule._replace(values=values)


def _from_root(root: str, path: str) -> str:
    """A tidy path, made relative if it lies below the root, so that no key holds the root."""
    tidy = posixpath.normpath(expand_home(path)) + "/"
    start = root + os.sep
    is_below = os.path.normcase(tidy[: len(start)]) == os.path.normcase(start)
    return (tidy[len(start) :] if is_below else tidy)[:-1] or "."


def _exclusions(root: str, pattern: str) -> list[str]:
    """The globs for `Tree`. One with an inner `/` counts from the root and from the listed folder.

    One that starts with `/` is absolute, or counts only from the root.
    """
    if "/" not in pattern.rstrip("/"):
        return [f"**/{pattern.rstrip('/')}"]
    path = _from_root(root, pattern)
    if path.startswith("/"):
        return [path, path[1:]]
    if pattern.startswith("/"):  # `/game/a.png` in the root `/game` may be meant either way.
        return [path, posixpath.normpath(pattern)[1:]]
    is_plain = not pattern.startswith("**/") and path == posixpath.normpath(pattern)
    return [path, f"./{path}"] if is_plain else [path]
