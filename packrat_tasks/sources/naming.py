"""From readings to named frames in export order, and the animations and sheets among them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from packrat_tasks.errors import Problem
from packrat_tasks.exporters import exporter, has_only_sheets
from packrat_tasks.geometry import Rect, between
from packrat_tasks.markup import Markup
from packrat_tasks.model import (
    DEFAULT_DURATION,
    STILL,
    Animation,
    Cast,
    Frame,
    Reading,
    Recipe,
    Sheet,
    Source,
)
from packrat_tasks.names import composed, folded, natural
from packrat_tasks.sources.discovery import unmarked
from packrat_tasks.sources.ruled_slices import with_ruled_slices
from packrat_tasks.sources.runs import find_runs, repeated_numbers
from packrat_tasks.sources.scaled_marks import scaled_frame, scaled_reading
from packrat_tasks.sources.slices import centre_of, pivot_of
from packrat_tasks.sources.treatment import Treatment, Treatments


def name_frames(recipe: Recipe, readings: Mapping[Source, Reading]) -> tuple[Cast, list[Problem]]:
    """The cast, and the clashes among its names and with its rules."""
    settings, treatments = recipe.settings, Treatments(recipe.settings)
    frames: dict[Source, list[Frame]] = {}
    named: dict[Source, Reading] = {}
    problems: list[Problem] = []
    ruled: set[str] = set()  # the sources with a pivot or a centre that is no slice's
    cels = 0
    for source, reading in readings.items():
        treatment = treatments.of(source, reading)
        if reading.centre:
            source = source._replace(name=unmarked(source.name))
        if treatment.nine_slice or treatment.grid:
            problems += _misfits(treatment, source, reading)
        if treatment.pivot or treatment.nine_slice or reading.centre:
            ruled.add(source.name)
        frames[source] = list(_frames(treatment, source, reading, cels))
        if settings.factor != 1:
            frames[source] = [scaled_frame(frame, settings.factor) for frame in frames[source]]
            reading = scaled_reading(reading, settings.factor)
        named[source] = reading
        cels += len(reading.cuts)

    runs = find_runs(recipe, named)
    for stem, run in runs.items() if settings.numbered == "index" else ():
        problems += repeated_numbers(run)
        for index, (_, source, extension) in enumerate(run):
            frames[source] = [frames[source][0]._replace(name=stem + extension, number=index)]

    roll = _Roll(by_tag=settings.frame_names == "tag")
    positions = {s: roll.add_source(s, frames[s], reading.markup) for s, reading in named.items()}
    for stem, run in runs.items():
        roll.add_run(stem, run[0].source, tuple(positions[member.source][0] for member in run))
    if has_only_sheets(settings):
        roll.add_sheets_for_stills()
    cast = roll.in_export_order()
    if ruled and any(exporter(choice.name).writes_sheets for choice in settings.formats):
        cast = with_ruled_slices(cast, ruled)
    return cast, [*problems, *_clashes(cast.frames)]


def case_twins(sources: Iterable[Source]) -> Iterator[Problem]:
    """A checkout that ignores case keeps one of the two, and would bake without the other."""
    firsts: dict[str, str] = {}
    for source in sources:
        if (first := firsts.setdefault(folded(source.path), source.path)) != source.path:
            cause = f"it and {first} would be one file on Windows and macOS"
            yield Problem(source.path, cause, "Rename one of them")


class _Roll:
    """A cast in the making. Positions count frames as they are added."""

    def __init__(self, *, by_tag: bool) -> None:
        self._by_tag = by_tag
        self._frames: list[Frame] = []
        self._animations: list[Animation] = []
        self._sheets: list[Sheet] = []

    def add_source(self, source: Source, frames: list[Frame], markup: Markup | None) -> list[int]:
        """Add a source's frames, and give a position for each."""
        tags = markup.tags if markup else ()
        placed = {} if tags and self._by_tag else dict(enumerate(map(self._add, frames)))
        for tag in tags:
            name, order = f"{source.name}/{composed(tag.name)}", tag.playing_order()
            if self._by_tag:
                steps = (frames[n]._replace(name=name, number=step) for step, n in enumerate(order))
                cycle = tuple(map(self._add, steps))
                placed.update(zip(order, cycle, strict=True))
            else:
                cycle = tuple(placed[n] for n in order)
            self._animations.append(Animation(name, cycle, tag.repeat))

        positions = [placed[n] if n in placed else self._add(f) for n, f in enumerate(frames)]
        if len(frames) > 1 and not tags:
            self._animations.append(Animation(source.name, tuple(positions)))
        if len(frames) > 1 or markup:
            self._sheets.append(Sheet(source.name, source.path, tuple(positions), markup))
        return positions

    def add_run(self, stem: str, first: Source, positions: tuple[int, ...]) -> None:
        self._animations.append(Animation(stem, positions))
        self._sheets.append(Sheet(stem, first.path, positions, None))

    def add_sheets_for_stills(self) -> None:
        listed = {self._frames[at].cel for sheet in self._sheets for at in sheet.frames}
        for position, frame in enumerate(self._frames):
            if frame.cel not in listed:
                self._sheets.append(Sheet(frame.name, frame.source, (position,), None))

    def in_export_order(self) -> Cast:
        keys = [(natural(frame.name), frame.number) for frame in self._frames]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        moved = {old: new for new, old in enumerate(order)}.__getitem__
        animations = (a._replace(frames=tuple(map(moved, a.frames))) for a in self._animations)
        sheets = (sheet._replace(frames=tuple(map(moved, sheet.frames))) for sheet in self._sheets)
        return Cast(
            tuple(self._frames[old] for old in order),
            tuple(sorted(animations, key=lambda animation: natural(animation.name))),
            tuple(sorted(sheets, key=lambda sheet: natural(sheet.name))),
        )

    def _add(self, frame: Frame) -> int:
        self._frames.append(frame)
        return len(self._frames) - 1


def _frames(treatment: Treatment, source: Source, reading: Reading, cel: int) -> Iterator[Frame]:
    """A rule wins over what the file says."""
    markup = reading.markup
    centre = _centre(treatment.nine_slice, reading) if treatment.nine_slice else reading.centre
    may_turn = treatment.rotate and not (centre or (markup and markup.has_nine_slice))
    for index, cut in enumerate(reading.cuts):
        number = index if len(reading.cuts) > 1 else STILL
        yield Frame(
            name=source.name,
            number=number,
            source=source.path,
            cel=cel + index,
            cel_name=(source.name, number),
            width=reading.width,
            height=reading.height,
            box=cut.box,
            picture=cut.picture,
            duration=treatment.duration or cut.duration or DEFAULT_DURATION,
            extrude=treatment.extrusion,
            auto_extrude=treatment.extrude == "auto",
            may_turn=may_turn,
            pivot=treatment.pivot or (pivot_of(reading, index) if markup else None),
            centre=centre or (centre_of(reading, index) if markup else None),
        )


def _centre(borders: tuple[int, int, int, int], reading: Reading) -> Rect:
    left, top, right, bottom = borders
    return between(left, top, reading.width - right, reading.height - bottom)


def _misfits(treatment: Treatment, source: Source, reading: Reading) -> Iterator[Problem]:
    if treatment.grid and reading.centre:
        cause = f"grid = {list(treatment.grid)} cannot cut a nine-patch"
        yield Problem(source.path, cause, "Narrow the rule's `match`")
    if treatment.nine_slice and min(_centre(treatment.nine_slice, reading)[2:]) < 1:
        size = f"{reading.width}x{reading.height}"
        cause = f"nine_slice = {list(treatment.nine_slice)} leaves no centre in a frame of {size}"
        yield Problem(source.path, cause, "Give thinner borders, as [left, top, right, bottom]")


def _clashes(frames: Sequence[Frame]) -> Iterator[Problem]:
    firsts: dict[str, Frame] = {}
    told: set[tuple[str, str]] = set()
    for frame in frames:
        first = firsts.setdefault(frame.full_name, frame)
        if first is frame or (first.source, frame.source) in told:
            continue
        told.add((first.source, frame.source))
        if first.source == frame.source:
            cause = f"it gives two frames named `{frame.full_name}`"
            yield Problem(
                frame.source, cause, "Rename the tag or layer, or list the file only once"
            )
        else:
            cause = f"it and {first.source} both give a frame named `{frame.full_name}`"
            yield Problem(frame.source, cause, "Rename or `exclude` one of them")
