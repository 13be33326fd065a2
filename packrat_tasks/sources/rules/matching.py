"""Sprite rules: which sources and split layers they match."""

import re
from collections.abc import Iterable, Iterator, Sequence

from packrat_tasks.base import globs
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed
from packrat_tasks.model.settings import Recipe, Rule
from packrat_tasks.sources.find.discovery import nine_patch_names, unmarked


class Matcher:
    """Finds the rules that match a name. There may be one for each sprite, to give its pivot."""

    def __init__(self, matches: Iterable[Sequence[str]]) -> None:
        self._plain: dict[str, list[int]] = {}
        self._wild: dict[int, re.Pattern[str]] = {}
        for number, patterns in enumerate(matches):
            if any(sign in pattern for pattern in patterns for sign in "*?["):
                self._wild[number] = globs.matcher(tuple(patterns))
            else:
                for pattern in patterns:
                    self._plain.setdefault(composed(pattern), []).append(number)

    def matching(self, name: str) -> set[int]:
        """The rules' positions in their list."""
        found = {number for number, glob in self._wild.items() if glob.match(name)}
        found.update(self._plain.get(name, ()))
        return found

    def unmatched(self, among: Iterable[int], names: Iterable[str]) -> set[int]:
        """Those of the rules that match none of the names. The matcher forgets the others."""
        left = set(among)
        for name in names if left else ():
            for number in self.matching(name):
                left.discard(number)
                self._wild.pop(number, None)
            if not left:
                break
        return left


def file_globs(rule: Rule) -> list[str]:
    """The files whose layers a rule may mean: `hero` for `hero/arm`, but none for `**/arm`."""
    starts = (glob[:at] for glob in rule.match for at, sign in enumerate(glob) if sign == "/")
    return [start for start in starts if not start.endswith("**")]


def own_rules(recipe: Recipe) -> list[Rule]:
    """The rules that were written for this atlas alone, not in `[defaults]` or with `each`."""
    return [rule for rule in recipe.settings.sprite if rule.where == f"atlas.{recipe.name}.sprite"]


def idle_rules(config: str, rules: Sequence[Rule], names: Iterable[str]) -> Iterator[Problem]:
    """The rules that match none of these files, and can mean no layer of one."""
    seen: list[str] = []

    def all_names() -> Iterator[str]:
        for name in names:
            seen.append(name)
            yield name
        yield from map(unmarked, nine_patch_names(seen))

    idle = Matcher(rule.match for rule in rules).unmatched(range(len(rules)), all_names())
    if for_layers := {number for number in idle if file_globs(rules[number])}:
        idle = (idle - for_layers) | Matcher(map(file_globs, rules)).unmatched(for_layers, seen)
    return (idle_problem(config, rules[number]) for number in sorted(idle))


def idle_problem(config: str, rule: Rule) -> Problem:
    cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` matches no source"
    fix = "Match a source's name, such as `foes/bat`, not its file's; or remove the rule"
    return Problem(config, cause, fix)
