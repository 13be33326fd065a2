"""How each source is treated: its atlas's settings, changed by the rules that match it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.model import Job, Reading, Settings, Source, Trim
from packrat_tasks.sources.discovery import unmarked
from packrat_tasks.sources.rules import Matcher, file_globs, idle_rules, idle_warning, own_rules


class Treatment(NamedTuple):
    """All that a rule can set. The fields without a default are settings of the atlas too."""

    trim: Trim
    extrude: int
    rotate: bool
    layers: tuple[str, ...]
    exclude_layers: tuple[str, ...]
    exclude_tags: tuple[str, ...]
    split_layers: bool | tuple[str, ...]
    pivot: tuple[float, float] | None = None
    nine_slice: tuple[int, int, int, int] | None = None  # left, top, right, bottom
    grid: tuple[int, int] | None = None
    duration: int | None = None


class Treatments:
    def __init__(self, settings: Settings) -> None:
        self._rules = settings.sprite
        self._names = Matcher(rule.match for rule in self._rules)
        self._files = Matcher(map(file_globs, self._rules))
        shared = (field for field in Treatment._fields if field in Settings._fields)
        self._usual = Treatment(*(getattr(settings, field) for field in shared))
        self._known: dict[frozenset[int], Treatment] = {}

    def of_file(self, name: str) -> Treatment:
        return self._by(self._names.matching(name)) if self._rules else self._usual

    def of(self, source: Source, reading: Reading) -> Treatment:
        """The treatment of a file that has been read, or of a layer that was split from one."""
        return self._by(self.matching(source, reading)) if self._rules else self._usual

    def matching(self, source: Source, reading: Reading) -> set[int]:
        found = self._names.matching(source.name)
        if reading.layer:
            file = file_of(source, reading).name
            return self._names.matching(file) | (found & self._files.matching(file))
        return found | self._names.matching(unmarked(source.name)) if reading.centre else found

    def _by(self, numbers: set[int]) -> Treatment:
        """Later rules win, but nothing trims or turns a nine-slice: engines draw that wrongly."""
        key = frozenset(numbers)
        if key not in self._known:
            treatment = self._usual
            for number in sorted(numbers):
                treatment = treatment._replace(**self._rules[number].values)
            if treatment.nine_slice:
                treatment = treatment._replace(trim=False, rotate=False)
            self._known[key] = treatment
        return self._known[key]


def file_of(layer: Source, reading: Reading) -> Source:
    return layer._replace(name=layer.name.removesuffix(f"/{reading.layer}"))


def idle_layer_rules(
    job: Job, files: Collection[Source], readings: Mapping[Source, Reading]
) -> Iterator[Problem]:
    """Warn of rules that the scan let pass, as they might mean a layer, but that match nothing."""
    config, names = job.workspace.config, [file.name for file in files]
    rules = [rule for rule in own_rules(job.recipe) if file_globs(rule)]
    idle = Matcher(rule.match for rule in rules).unmatched(range(len(rules)), names)
    if idle:
        treatments = Treatments(Settings(sprite=tuple(rules)))
        for source, reading in readings.items():
            idle -= treatments.matching(source, reading)
        left = [rules[number] for number in sorted(idle)]
        told = set(idle_rules(config, left, names))
        yield from (w for rule in left if (w := idle_warning(config, rule)) not in told)
