"""The settings of each source: its atlas's settings, changed by the rules that match it."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from packrat_tasks.base.errors import Problem
from packrat_tasks.model.art import Source
from packrat_tasks.model.settings import Job, Narrowed, Rule, Settings, SpriteSettings
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.find.discovery import without_nine_patch_suffix
from packrat_tasks.sources.rules.matching import (
    Matcher,
    file_globs,
    own_rules,
    unused_rule_problem,
    unused_rules,
)
from packrat_tasks.sources.rules.narrowing import values_by_frame

_USUAL_CORNERS = 16


class SpriteSettingsByName:
    def __init__(self, settings: Settings) -> None:
        self._rules = settings.sprite
        self._names = Matcher(rule.match for rule in self._rules)
        shared = (field for field in SpriteSettings._fields if field in Settings._fields)
        self._defaults = SpriteSettings(**{field: getattr(settings, field) for field in shared})
        self.has_choices = any(rule.choice for rule in self._rules)
        self._known: dict[frozenset[int], SpriteSettings] = {}

    @cached_property
    def _files(self) -> Matcher:
        return Matcher(map(file_globs, self._rules))

    def of_file(self, name: str) -> SpriteSettings:
        return self._apply(self._names.matching(name)) if self._rules else self._defaults

    def of(self, source: Source, info: SourceInfo) -> SpriteSettings:
        """The settings of a file that has been read, or of a layer that was split from one."""
        return self._apply(self.matching(source, info)) if self._rules else self._defaults

    def repeats(self, source: Source, info: SourceInfo) -> list[tuple[tuple[str, ...], int]]:
        """The `tags` and `repeat` of each rule that sets one, in order."""
        rules = (rule for rule in self.rules_of(source, info) if "repeat" in rule.values)
        return [(rule.choice.tags if rule.choice else (), rule.values["repeat"]) for rule in rules]

    def rules_of(self, source: Source, info: SourceInfo) -> list[Rule]:
        return [self._rules[number] for number in sorted(self.matching(source, info))]

    def matching(self, source: Source, info: SourceInfo) -> set[int]:
        found = self._names.matching(source.name)
        if info.layer:
            file = file_of(source, info).name
            return self._names.matching(file) | (found & self._files.matching(file))
        if info.patch:
            found |= self._names.matching(without_nine_patch_suffix(source.name))
        return found

    def _apply(self, numbers: set[int]) -> SpriteSettings:
        """Apply these rules. Later ones win, except that exclusions add up.

        A nine-slice is never trimmed or rotated, as engines would draw it wrongly.
        """
        key = frozenset(numbers)
        if key not in self._known:
            result = self._defaults
            for number in sorted(numbers):
                result = _with_rule(result, self._rules[number])
            if result.nine_slice:
                result = result._replace(trim=False, rotate=False)
            self._known[key] = result
        return self._known[key]


def _with_rule(settings: SpriteSettings, rule: Rule) -> SpriteSettings:
    values = rule.values | {key: getattr(settings, key) + rule.values[key] for key in rule.added}
    for key, some in (("pivot", "some_pivots"), ("nine_slice", "some_borders")):
        if key in values and rule.choice:
            values[some] = (*getattr(settings, some), Narrowed(rule.choice, values.pop(key)))
        elif key in values:
            values[some] = ()
    return settings._replace(**values)


def has_nine_slice(settings: SpriteSettings, info: SourceInfo) -> bool:
    """Whether a rule or a slice makes one of any frame. All the frames are then kept whole."""
    if settings.nine_slice or (info.markup and info.markup.has_nine_slice):
        return True
    some = settings.some_borders
    return bool(some) and any(values_by_frame(some, info.markup, len(info.frames)).values())


def mesh_corners(settings: SpriteSettings, info: SourceInfo) -> int:
    """The most corners to fit to a source's frames. A nine-slice, which stretches, has 0."""
    if info.patch or has_nine_slice(settings, info):
        return 0
    return _USUAL_CORNERS if settings.mesh is True else int(settings.mesh)


def file_of(layer: Source, info: SourceInfo) -> Source:
    return layer._replace(name=layer.name.removesuffix(f"/{info.layer}"))


def unused_layer_rules(
    job: Job, names: Collection[str], infos: Mapping[Source, SourceInfo]
) -> Iterator[Problem]:
    """Check the rules that match none of the files' `names`, but might match a split layer.

    A rule that is shared with other atlases may be meant for their layers, so it is reported only
    if it nearly matches a layer here.
    """
    config = job.workspace.config
    rules = [rule for rule in job.recipe.settings.sprite if file_globs(rule)]
    for_layers = Matcher(rule.match for rule in rules).unmatched(range(len(rules)), names)
    if not for_layers:
        return
    by_name, unused = SpriteSettingsByName(Settings(sprite=tuple(rules))), set(for_layers)
    for source, info in infos.items():
        unused -= by_name.matching(source, info)
    layers = [source.name for source, info in infos.items() if info.layer]
    own = {rule.where for rule in own_rules(job.recipe)}
    reported = set(unused_rules(config, [rules[n] for n in unused if rules[n].where in own], names))
    for number in sorted(for_layers):
        rule = rules[number]
        if number not in unused:
            if key := next((key for key in rule.values if key in Selection._fields), None):
                cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` sets `{key}`"
                cause += " on a split layer or slice, but that applies only to whole files"
                yield Problem(config, cause, "Set it in a rule that matches the file")
        elif (problem := unused_rule_problem(config, rule)) not in reported:
            from packrat_tasks.sources.rules.spelling import resembles

            meant = (name for name in layers for glob in rule.match if resembles(glob, name))
            if name := next(meant, None):
                yield problem._replace(fix=f"Write `{name}`, if that is what you meant")
            elif rule.where in own:
                yield problem
