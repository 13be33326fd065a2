"""Sprite rules: which sources and split layers they match."""

from collections.abc import Iterable, Iterator, Sequence

from packrat_tasks.base import globs
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import composed
from packrat_tasks.model.settings import Recipe, Rule
from packrat_tasks.sources.find.discovery import nine_patch_names, without_nine_patch_suffix


class Matcher:
    """Finds the rules that match a name. It is quick even with a rule for every sprite."""

    def __init__(self, matches: Iterable[Sequence[str]]) -> None:
        self._literals: dict[str, list[int]] = {}
        self._globs: list[tuple[int, globs.Glob]] = []
        for number, patterns in enumerate(matches):
            for pattern in map(composed, patterns):
                self._literals.setdefault(pattern, []).append(number)  # A glob matches itself too.
                if globs.has_wildcard(pattern):
                    self._globs.append((number, globs.parse(pattern)))
        self._index = globs.GlobIndex(glob for _, glob in self._globs)

    def matching(self, name: str) -> set[int]:
        """The indices of the rules that match."""
        found = set(self._literals.get(name, ()))
        for at in self._index.candidates(name) if self._globs else ():
            number, glob = self._globs[at]
            if glob.matches(name):
                found.add(number)
        return found

    def unmatched(self, among: Iterable[int], names: Iterable[str]) -> set[int]:
        """The rules in `among` that match none of the names, which are read only as needed."""
        remaining = set(among)
        for name in names if remaining else ():
            if name in self._literals:
                remaining.difference_update(self._literals[name])
            for at in self._index.candidates(name) if self._globs else ():
                number, glob = self._globs[at]
                if number in remaining and glob.matches(name):
                    remaining.remove(number)
            if not remaining:
                break
        return remaining


def file_globs(rule: Rule) -> list[str]:
    """Globs for files whose layers a rule may match: `hero` for `hero/arm`, none for `**/arm`."""
    splits = (glob.split("/") for glob in rule.match)
    starts = ("/".join(parts[:count]) for parts in splits for count in range(1, len(parts)))
    return [start for start in starts if not start.endswith("**")]


def own_rules(recipe: Recipe) -> list[Rule]:
    """The rules that were written for this atlas alone, not in `[defaults]` or for an `each`."""
    own = f"atlas.{recipe.name}.sprite"
    return [rule for rule in recipe.settings.sprite if rule.where == own]


def unused_rules(config: str, rules: Sequence[Rule], names: Iterable[str]) -> Iterator[Problem]:
    """A problem for each rule that matches none of these files, and cannot match their layers."""
    if not rules:
        return iter(())
    seen: list[str] = []

    def all_names() -> Iterator[str]:
        for name in names:
            seen.append(name)
            yield name
        yield from map(without_nine_patch_suffix, nine_patch_names(seen))

    unused = Matcher(rule.match for rule in rules).unmatched(range(len(rules)), all_names())
    if for_layers := {number for number in unused if file_globs(rules[number])}:
        unused = (unused - for_layers) | Matcher(map(file_globs, rules)).unmatched(for_layers, seen)
    return (unused_rule_problem(config, rules[number]) for number in sorted(unused))


def unused_rule_problem(config: str, rule: Rule) -> Problem:
    cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` matches no source"
    fix = "Write the path below the listed folder with no extension, as `foes/bat`, or remove it"
    return Problem(config, cause, fix)
