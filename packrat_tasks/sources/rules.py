"""Sprite rules: which sources they match, and the settings that result."""

from collections.abc import Iterable, Iterator, Sequence

from packrat_tasks import globs
from packrat_tasks.errors import Problem
from packrat_tasks.model import Recipe, Rule, Settings


def settings_for(name: str, settings: Settings) -> Settings:
    """An atlas's settings for one source. Later rules win."""
    for rule in settings.sprite:
        if globs.matcher(rule.match).match(name):
            settings = settings._replace(**rule.values)
    return settings


def own_rules(recipe: Recipe) -> list[Rule]:
    """The rules that were written for this atlas alone, not in `[defaults]` or with `each`."""
    return [rule for rule in recipe.settings.sprite if rule.where == f"atlas.{recipe.name}.sprite"]


def idle_rules(config: str, rules: Sequence[Rule], names: Iterable[str]) -> Iterator[Problem]:
    """Warn of the rules that match none of these sources."""
    for name in names if rules else ():
        rules = [rule for rule in rules if not globs.matcher(rule.match).match(name)]
        if not rules:
            break
    for rule in rules:
        cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` matches no source"
        yield Problem(config, cause, "Match a source's name, such as `foes/bat`, not its file's")
