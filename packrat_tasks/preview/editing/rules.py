"""Which rule to write, and where, so that it wins for some sprites and reaches no others."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from packrat_tasks.base.globs import has_wildcard
from packrat_tasks.base.names import composed, natural
from packrat_tasks.config import rule_lists
from packrat_tasks.config.statements import Keys
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.config.values import as_list
from packrat_tasks.model.settings import Rule, Settings
from packrat_tasks.preview.editing.sprites import Outcome, Sprite
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


class Target(NamedTuple):
    """The narrowest `match` for some sprites, and all the sprites that it reaches."""

    match: list[str]
    sprites: list[Sprite]


def target_of(outcome: Outcome, chosen: Sequence[Sprite]) -> Target:
    match = [_glob_for(name) for name in sorted({s.source.name for s in chosen}, key=natural)]
    by_name = SpriteSettingsByName(Settings(sprite=(Rule("", tuple(match), {}),)))
    return Target(match, [s for s in outcome.sprites if by_name.matching(s.source, s.info)])


def with_setting(text: str, outcome: Outcome, target: Target, key: str, value: Any) -> str:
    """Give the target this value, or with None take away those that are its alone.

    The rule that names just these sprites is changed, unless a later one would win over it.
    """
    data = parse_toml(text)
    lists = _lists(data, outcome)
    rivals = _rules_that_set(key, outcome, target)
    beaten = {rule.where for rule in rivals}
    in_profile = any(where.startswith("profile.") for where in beaten)
    path = lists[-1] if in_profile else lists[0]
    is_shared = outcome.job.recipe.match or path[-3:-2] != ("atlas",)
    only_in = [outcome.job.recipe.name] if is_shared else []

    rules = _rules_at(data, path)
    own = [
        number
        for number, rule in enumerate(rules)
        if _names(rule, "only_in") == set(only_in) and _names(rule, "match") <= set(target.match)
    ]
    matches = {frozenset(map(composed, rule.match)) for rule in rivals}
    winners = [
        number
        for number, rule in enumerate(rules)
        if number not in own and key in rule and _names(rule, "match") in matches
    ]
    last = max(winners, default=-1)
    exact = [n for n in own if n > last and _names(rules[n], "match") == set(target.match)]
    # Beside `tags`, a new value would seem to be for those tags alone.
    exact = [n for n in exact if key in rules[n] or "tags" not in rules[n]]
    kept = exact[-1] if exact and value is not None else None
    if kept is not None:
        text = rule_lists.with_value(text, path, kept, key, value)
    elif value is not None:
        new = {"match": target.match, "only_in": only_in}
        new_rule = {k: names if names[1:] else names[0] for k, names in new.items() if names}
        text = rule_lists.with_rule(text, path, new_rule | {key: value})

    for number in reversed([n for n in own if n != kept and key in rules[n]]):
        if rules[number].keys() - {"match", "only_in", key}:
            text = rule_lists.with_value(text, path, number, key, None)
        else:
            text = rule_lists.without_rule(text, path, number)
    if path[0] == "atlas" and _rules_at(data, ("defaults", "sprite")):
        is_gone = _value_at(parse_toml(text), path) is None  # The defaults would take its place.
        text = rule_lists.with_empty_list(text, path) if is_gone else text
    return text


def _lists(data: dict[str, Any], outcome: Outcome) -> list[Keys]:
    """The atlas's usual list of rules, and then the one that has the last word in its profile.

    An atlas that takes its rules from `[defaults]` would lose them all to one of its own.
    """
    profile = outcome.job.workspace.profile
    own, defaults = _spelt(data, ("atlas", outcome.table, "sprite")), ("defaults", "sprite")
    usual = defaults if _value_at(data, own) is None and _rules_at(data, defaults) else own
    return [usual, _spelt(data, ("profile", profile, *own))] if profile else [usual]


def _rules_that_set(key: str, outcome: Outcome, target: Target) -> list[Rule]:
    settings = outcome.job.recipe.settings
    by_name = SpriteSettingsByName(settings)
    numbers = {n for s in target.sprites for n in by_name.matching(s.source, s.info)}
    return [settings.sprite[n] for n in numbers if key in settings.sprite[n].values]


def _glob_for(name: str) -> str:
    """A glob can hold neither a backslash nor a control character, so `?` stands for those."""
    unwritable = r"[\\\0-\x1f\ud800-\udfff]"
    if has_wildcard(name) or re.search(unwritable, name):
        # `[[]` is no set, so a `[` that would open one is written as a range of one character.
        special = r"[*?\]]|\[(?=[^\]/]*[*?])"
        name = re.sub(special, lambda c: "[[-Z]" if c[0] == "[" else f"[{c[0]}]", name)
    return re.sub(unwritable, "?", name)


def _names(rule: dict[str, Any], key: str) -> set[str]:
    return {composed(str(name)) for name in as_list(rule.get(key, []))}


def _rules_at(data: dict[str, Any], path: Keys) -> list[Any]:
    return list(as_list(_value_at(data, path) or []))


def _value_at(data: Any, path: Keys) -> Any:
    for key in path[:-1]:
        data = data.get(key, {})
    return data.get(path[-1])


def _spelt(data: Any, path: Keys) -> Keys:
    """The keys as the config has them, which may be with an accent apart from its letter."""
    keys = []
    for wanted in path:
        keys.append(next((key for key in data if composed(key) == composed(wanted)), wanted))
        data = data.get(keys[-1], {})
    return tuple(keys)
