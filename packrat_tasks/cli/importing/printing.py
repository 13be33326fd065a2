"""What `packrat import` prints of the settings and the trial. What projects share is said once."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from packrat_tasks.base.console import say
from packrat_tasks.migrate.merging import Move
from packrat_tasks.migrate.proof import Figures
from packrat_tasks.migrate.records import Finding, Status
from packrat_tasks.migrate.sprites import BREAKING, Difference, Kind
from packrat_tasks.migrate.trial import Trial

KINDS: dict[Kind, str] = {
    "unread": "old files that could not be compared",
    "missing": "missing sprites",
    "size": "other sizes",
    "scale": "other stated scales",
    "pivot": "other pivots",
    "nine-slice": "other nine-slices",
    "normal map": "lost normal maps",
    "animation": "changed animations",
    "link": "other links to the pages",
    "lost file": "files that are not written",
    "new file": "files that the game does not load yet",
    "added": "added sprites",
    "pixels": "other pixels",
    "close": "nearly the same pixels",
    "offset": "other trimmed boxes, in the same place",
    "order": "sprites in another order, in case the game takes them by number",
    "new animation": "added animations",
    "whole animation": "animations that were split between pages, and are now whole",
    "surplus file": "files that are no longer needed, so stop loading them",
}
_WRAPPER = textwrap.TextWrapper(100, "  ", "    ", break_long_words=False, break_on_hyphens=False)
_MOST_NAMES = 3
_MOST_LINES = 10  # of each kind of difference, in one atlas


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listed(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    most += len(names) == most + 1
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def print_findings(moves: Sequence[Move], left: Iterable[Sequence[str]]) -> None:
    for status in get_args(Status):
        found = [
            (m.job.recipe.name, f) for m in moves for f in m.old.findings if f.status == status
        ]
        if status == "carried over":  # The config shows what became of them.
            lines = list(_carried_lines([finding for _, finding in found]))
        else:
            lines = list(_finding_lines(found, len(moves)))
        if found:
            say(f"{status.capitalize()}:")
        for line in lines:
            for row in _WRAPPER.wrap(line):
                say(row)
    if lines := list(dict.fromkeys(line for each in left for line in each)):
        say("Left to the other tool:")
        for line in lines:
            say(f"  {line}")
    say("")


def _carried_lines(found: Sequence[Finding]) -> Iterator[str]:
    used = dict.fromkeys(finding.setting for finding in found if finding.has_effect)
    yield ", ".join(used)
    if rest := dict.fromkeys(finding.setting for finding in found if finding.setting not in used):
        yield f"Off, or of no effect here: {', '.join(rest)}"


def _finding_lines(found: Sequence[tuple[str, Finding]], atlas_count: int) -> Iterator[str]:
    """Details that differ only in their numbers share a line, as do the settings of a detail."""
    details: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for atlas, finding in found:
        details[finding.setting, re.sub("[0-9]+", "", finding.detail)][atlas] = finding.detail
    settings = defaultdict(list)
    for (setting, _), by_atlas in details.items():
        (first, detail), *_ = by_atlas.items()
        if len(set(by_atlas.values())) > 1:
            detail += f" (the figures are those of {first})"
        whose = f" ({listed(list(by_atlas))})" * (len(by_atlas) < atlas_count)
        settings[f"{whose}: {detail}"].append(setting)
    return (", ".join(names) + rest for rest, names in settings.items())


def print_trials(trials: Sequence[Trial]) -> None:
    for trial in trials:
        say(f"{trial.move.job.recipe.name}, from {trial.move.old.origin}: {_verdict(trial)}")
        for line in _trial_lines(trial):
            say(f"  {line}")
    pairs = [(t.proof.before, t.proof.after) for t in trials if t.proof.before]
    if pairs[1:]:
        before, after = map(_sum, zip(*pairs, strict=True))
        say(f"In all, of {counted(len(pairs), 'atlas')}: {_figures(before, after)}")


def _verdict(trial: Trial) -> str:
    proof = trial.proof
    if trial.is_replaced:
        return "not compared, as Packrat's files have replaced the old ones"
    if not proof.sprites:
        return f"not compared: {'; '.join(proof.gaps) or 'the old atlas has no sprites'}"
    compared = f"{counted(proof.sprites, 'sprite')} compared"
    if proof.gaps:
        return f"{compared} in part"
    if proof.same < proof.sprites:
        return f"{compared}, {proof.same:,} exactly the same"
    has_other_boxes = any(difference.kind == "offset" for difference in proof.differences)
    return f"{compared}, all {'drawn ' * has_other_boxes}the same"


def _trial_lines(trial: Trial) -> Iterator[str]:
    proof = trial.proof
    yield from (f"not compared: {gap}" for gap in dict.fromkeys(proof.gaps) if proof.sprites)
    for kind, heading in KINDS.items():
        if found := [difference for difference in proof.differences if difference.kind == kind]:
            yield from _kind_lines(kind, heading, found)
    if any(difference.kind == "missing" for difference in proof.differences):
        descriptor = trial.old_files[0]
        yield f"To get lost sprites back, run `packrat unpack {descriptor} FOLDER`."
    yield _figures(proof.before, proof.after)


def _kind_lines(kind: Kind, heading: str, found: Sequence[Difference]) -> Iterator[str]:
    found = sorted(found, key=lambda difference: -difference.error)
    names = [f"{d.name} [{d.edition}]" if d.edition else d.name for d in found]
    heading = f"{heading} ({len(found):,}{', could break the game' * (kind in BREAKING)}):"
    if kind in ("close", "offset"):  # There may be hundreds, and a game cannot tell.
        which = "at worst" if kind == "close" else "such as"
        yield f"{heading} {which} {names[0]}, {found[0].detail}"
    elif not found[0].detail:
        yield f"{heading} {listed(names, _MOST_LINES)}"
    else:
        yield heading
        for name, difference in zip(names[:_MOST_LINES], found, strict=False):
            yield f"  {name}: {difference.detail}"
        if found[_MOST_LINES:]:
            yield f"  and {len(found) - _MOST_LINES:,} more"


def _sum(all_figures: Sequence[Figures]) -> Figures:
    pages, areas, sizes = zip(*all_figures, strict=True)
    return Figures(sum(pages), sum(areas) if all(areas) else None, sum(sizes))


def _figures(before: Figures | None, after: Figures) -> str:
    def area(figures: Figures) -> str:
        return f"{figures.area:,}" if figures.area else "unknown"

    def change(old: int | None, new: int | None) -> str:
        return f" ({new / old - 1:+z.0%})" if old and new else ""

    if before is None:
        return f"pages {after.pages}, area {area(after)}, bytes {after.size:,}"
    return (
        f"pages {before.pages} -> {after.pages}, "
        f"area {area(before)} -> {area(after)}{change(before.area, after.area)}, "
        f"bytes {before.size:,} -> {after.size:,}{change(before.size, after.size)}"
    )
