"""Which rule to write, and where, so that it wins for some sprites and reaches no others."""

from typing import Any

from packrat_tasks.base.names import composed
from packrat_tasks.config import rule_lists
from packrat_tasks.config.settings import RULE, SELECTORS
from packrat_tasks.config.statements import Keys
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.config.values import as_list
from packrat_tasks.model.settings import FrameChoice, Rule
from packrat_tasks.preview.editing.sprites import Outcome
from packrat_tasks.preview.editing.targets import Target
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


def with_setting(text: str, outcome: Outcome, target: Target, key: str, value: Any) -> str:
    """Give the target this value, or with None take away those that are its alone.

    The rule that names just these sprites is changed, unless a later one would win over it.
    """
    data = parse_toml(text)
    lists = _lists(data, outcome)
    rivals = _rules_that_set(key, outcome, target)
    in_profile = any(rule.where.startswith("profile.") for rule in rivals)
    path = lists[-1] if in_profile else lists[0]
    is_shared = outcome.job.recipe.match or path[-3:-2] != ("atlas",)
    only_in = [outcome.job.recipe.name] if is_shared else []

    rules = _rules_at(data, path)
    choices = list(map(_choice, rules))
    own = [
        number
        for number, rule in enumerate(rules)
        if _names(rule, "only_in") == set(only_in)
        and _names(rule, "match") <= set(target.match)
        and target.contains(choices[number])
    ]
    reaches = {(frozenset(map(composed, rule.match)), rule.choice) for rule in rivals}
    winners = [
        number
        for number, rule in enumerate(rules)
        if number not in own and key in rule and (_names(rule, "match"), choices[number]) in reaches
    ]
    last = max(winners, default=-1)
    exact = [
        n
        for n in own
        if n > last and _names(rules[n], "match") == set(target.match)
        if choices[n] == target.choice
    ]
    kept = exact[-1] if exact and value is not None else None
    if kept is not None:
        text = rule_lists.with_value(text, path, kept, key, value)
    elif value is not None:
        new = {"match": target.match, "only_in": only_in}
        new |= target.choice._asdict() if target.choice else {}
        new_rule = {k: list(each) if each[1:] else each[0] for k, each in new.items() if each}
        text = rule_lists.with_rule(text, path, new_rule | {key: value})

    for number in reversed([n for n in own if n != kept and key in rules[n]]):
        if rules[number].keys() - {*SELECTORS, key}:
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
    by_name = SpriteSettingsByName(outcome.job.recipe.settings)
    return [
        rule
        for sprite in target.sprites
        for rule in by_name.rules_of(sprite.source, sprite.info)
        if key in rule.values and sprite.is_among(rule.choice)
    ]


def _choice(rule: dict[str, Any]) -> FrameChoice | None:
    lists: list[Any] = [RULE[key].read(rule.get(key, [])) for key in FrameChoice._fields]
    return FrameChoice(*lists) if any(lists) else None


def _names(rule: dict[str, Any], key: str) -> frozenset[str]:
    return frozenset(composed(str(name)) for name in as_list(rule.get(key, [])))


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
