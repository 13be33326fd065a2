"""The name step: frames in export order, and the animations and sheets among them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.names import folded, natural
from packrat_tasks.model import limits
from packrat_tasks.model.art import (
    DEFAULT_DURATION,
    STILL,
    Animation,
    Frame,
    FrameSet,
    Sheet,
    Source,
    SourceInfo,
)
from packrat_tasks.model.settings import FrameNames, Numbered, SpriteSettings
from packrat_tasks.model.tags import NinePatch, Tag, tag_paths
from packrat_tasks.sources.find.discovery import unmarked
from packrat_tasks.sources.frames.playback import Playback
from packrat_tasks.sources.frames.ruled_slices import with_ruled_slices
from packrat_tasks.sources.frames.scaled_slices import scaled_frame, scaled_info
from packrat_tasks.sources.frames.sequences import find_sequences, repeated_numbers
from packrat_tasks.sources.frames.slices import centre_of, inside_borders, pivot_of
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


class NameOptions(NamedTuple):
    atlas: str
    factor: float
    numbered: Numbered
    keep_extension: bool
    frame_names: FrameNames
    plays_by_index: bool  # A format knows an animation only as the frames that share a name.
    has_sheets: bool  # A format writes a file for each sheet.
    has_only_sheets: bool


def name_frames(
    infos: Mapping[Source, SourceInfo], options: NameOptions, by_name: SpriteSettingsByName
) -> tuple[FrameSet, list[Problem]]:
    """The frames, and the clashes among their names and with their rules."""
    frames: dict[Source, list[Frame]] = {}
    named: dict[Source, SourceInfo] = {}
    problems: list[Problem] = []
    ruled: set[str] = set()  # the sources with a pivot or a centre that is no slice's
    cels = 0
    for source, info in infos.items():
        sprite = by_name.of(source, info)
        if info.patch:
            problems += _decimal_names(source, info.patch)
            source = source._replace(name=unmarked(source.name))
        if sprite.nine_slice or sprite.grid:
            problems += _misfits(sprite, source, info)
        if sprite.pivot or sprite.nine_slice or info.patch:
            ruled.add(source.name)
        frames[source] = list(_frames(sprite, source, info, cels))
        if options.factor != 1:
            frames[source] = [scaled_frame(frame, options.factor) for frame in frames[source]]
            info = scaled_info(info, options.factor)
        named[source] = info
        cels += len(info.cuts)

    runs = find_sequences(named, options.atlas, options.numbered, options.keep_extension)
    for stem, run in runs.items() if options.numbered in ("index", "suffix") else ():
        problems += repeated_numbers(run)
        for place, (number, source, extension) in enumerate(run):
            index = number if options.numbered == "suffix" else place
            frames[source] = [frames[source][0]._replace(name=stem + extension, number=index)]

    builder = _FrameSetBuilder(
        by_tag=options.frame_names == "tag", as_played=options.plays_by_index
    )
    positions = {s: builder.add_source(s, frames[s], info) for s, info in named.items()}
    for stem, run in runs.items():
        if len(run) > 1:
            builder.add_sequence(
                stem, run[0].source, tuple(positions[member.source][0] for member in run)
            )
    if options.has_only_sheets:
        builder.add_sheets_for_stills()
    frame_set = builder.in_export_order()
    if ruled and options.has_sheets:
        frame_set = with_ruled_slices(frame_set, ruled)
    return frame_set, [*problems, *builder.problems, *_clashes(frame_set.frames)]


def case_clashes(sources: Iterable[Source]) -> Iterator[Problem]:
    """A checkout that ignores case keeps one of the two, and would bake without the other."""
    firsts: dict[str, str] = {}
    for source in sources:
        if (first := firsts.setdefault(folded(source.path), source.path)) != source.path:
            cause = f"it and {first} would be one file on Windows and macOS"
            yield Problem(source.path, cause, "Rename one of them")


class _FrameSetBuilder:
    """A `FrameSet` in the making. Positions count frames as they are added."""

    def __init__(self, *, by_tag: bool, as_played: bool) -> None:
        self.problems: list[Problem] = []
        self._by_tag, self._as_played, self._playback = by_tag, as_played, Playback()
        self._frames: list[Frame] = []
        self._animations: list[Animation] = []
        self._sheets: list[Sheet] = []

    def add_source(self, source: Source, frames: list[Frame], info: SourceInfo) -> list[int]:
        """Add a source's frames, and give a position for each."""
        markup, repeat = info.markup, info.repeat
        tags = markup.tags if markup else ()
        placed = {} if tags and self._by_tag else dict(enumerate(map(self._add, frames)))
        if tags:
            self._add_tags(source, frames, tags, placed)
        positions = [placed[n] if n in placed else self._add(f) for n, f in enumerate(frames)]
        if len(frames) > 1 and not tags:
            self._animations.append(Animation(source.name, tuple(positions), repeat))
        if len(frames) > 1 or markup:
            self._sheets.append(Sheet(source.name, source.path, tuple(positions), markup, repeat))
        return positions

    def add_sequence(self, stem: str, first: Source, positions: tuple[int, ...]) -> None:
        self._animations.append(Animation(stem, positions))
        self._sheets.append(Sheet(stem, first.path, positions, None))

    def add_sheets_for_stills(self) -> None:
        listed = {self._frames[at].cel for sheet in self._sheets for at in sheet.frames}
        for position, frame in enumerate(self._frames):
            if frame.cel not in listed:
                self._sheets.append(Sheet(frame.full_name, frame.source, (position,), None))

    def in_export_order(self) -> FrameSet:
        keys = [(natural(frame.name), frame.number) for frame in self._frames]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        moved = {old: new for new, old in enumerate(order)}.__getitem__
        animations = (a._replace(frames=tuple(map(moved, a.frames))) for a in self._animations)
        sheets = (sheet._replace(frames=tuple(map(moved, sheet.frames))) for sheet in self._sheets)
        return FrameSet(
            tuple(self._frames[old] for old in order),
            tuple(sorted(animations, key=lambda animation: natural(animation.name))),
            tuple(sorted(sheets, key=lambda sheet: natural(sheet.name))),
        )

    def _add_tags(
        self, source: Source, frames: list[Frame], tags: Sequence[Tag], placed: dict[int, int]
    ) -> None:
        """`placed` has the position of each of the source's frames, and gains those named here."""
        try:  # Once past the limit, every later file would be too.
            cycles = [] if self.problems else self._playback.cycles(tags)
        except BadArtError as error:
            self.problems.append(error.problem(source.path))
            cycles = []
        for tag, path, (played, repeat) in zip(tags, tag_paths(tags), cycles, strict=False):
            name = f"{source.name}/{path}"
            own = (played if self._as_played else tag.own_cycle()) if self._by_tag else []
            if len(self._frames) + len(own) > (limit := limits.MAX_ATLAS_FRAMES):
                cause = f"its tags take the atlas over the limit of {limit:,} frames"
                raise PackratError([Problem(source.path, cause, "Give them fewer repeats")])
            steps = (frames[n]._replace(name=name, number=step) for step, n in enumerate(own))
            cycle = tuple(map(self._add, steps))
            placed.update(zip(own[::-1], cycle[::-1], strict=True))  # A frame's first name stands.
            if played != own:
                cycle = tuple(placed[n] for n in played)
            self._animations.append(Animation(name, cycle, repeat))

    def _add(self, frame: Frame) -> int:
        self._frames.append(frame)
        return len(self._frames) - 1


def _frames(sprite: SpriteSettings, source: Source, info: SourceInfo, cel: int) -> Iterator[Frame]:
    """A rule wins over what the file says."""
    markup, patch, size = info.markup, info.patch, (info.width, info.height)
    centre = patch.centre(*size) if patch else None
    if borders := sprite.nine_slice:
        centre = inside_borders(borders, size)
        patch = patch and patch._replace(stretch=(borders[::2], borders[1::2]))
    may_turn = sprite.rotate and not (centre or (markup and markup.has_nine_slice))
    for index, cut in enumerate(info.cuts):
        number = index if len(info.cuts) > 1 else STILL
        yield Frame(
            name=source.name,
            number=number,
            source=source.path,
            cel=cel + index,
            cel_name=(source.name, number),
            width=info.width,
            height=info.height,
            box=cut.box,
            picture=cut.picture,
            duration=sprite.duration or cut.duration or DEFAULT_DURATION,
            extrude=sprite.extrusion,
            auto_extrude=sprite.extrude == "auto",
            may_turn=may_turn,
            pivot=sprite.pivot or (pivot_of(info, index) if markup else None),
            centre=centre or (centre_of(info, index) if markup else None),
            patch=patch,
        )


def _decimal_names(source: Source, patch: NinePatch) -> Iterator[Problem]:
    """`zoom_0.9.png` with no lines is likely a plain picture, which would lose its rim and name."""
    if not any(patch.stretch) and re.search(r"(?i)[0-9]\.9(\.png)?$", source.name):
        cause = "it is named as a nine-patch, but its top and left borders have no black line"
        yield Problem(source.path, cause, "Draw one along what stretches, or drop the `.9`")


def _misfits(sprite: SpriteSettings, source: Source, info: SourceInfo) -> Iterator[Problem]:
    if sprite.grid and info.patch:
        cause = f"grid = {list(sprite.grid)} cannot cut a nine-patch"
        yield Problem(source.path, cause, "Narrow the rule's `match`")
    if sprite.nine_slice and not inside_borders(sprite.nine_slice, info[:2]):
        size = f"{info.width}x{info.height}"
        cause = f"nine_slice = {list(sprite.nine_slice)} leaves no centre in a frame of {size}"
        yield Problem(source.path, cause, "Give thinner borders, as [left, top, right, bottom]")


def _clashes(frames: Sequence[Frame]) -> Iterator[Problem]:
    firsts: dict[str, Frame] = {}
    reported: set[tuple[str, str]] = set()
    for frame in frames:
        first = firsts.setdefault(frame.full_name, frame)
        if first is frame or (first.source, frame.source) in reported:
            continue
        reported.add((first.source, frame.source))
        if first.source == frame.source:
            cause = f"it gives two frames named `{frame.full_name}`"
            yield Problem(
                frame.source, cause, "Rename the tag or layer, or list the file only once"
            )
        else:
            cause = f"it and {first.source} both give a frame named `{frame.full_name}`"
            yield Problem(frame.source, cause, "Rename or `exclude` one of them")
