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
)
from packrat_tasks.model.geometry import Mesh
from packrat_tasks.model.settings import FrameNames, ListedAnimation, Numbered, SpriteSettings
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import NinePatch, Tag, tag_paths
from packrat_tasks.sources.find.discovery import without_nine_patch_suffix
from packrat_tasks.sources.frames.playback import Playback
from packrat_tasks.sources.frames.renaming import renamed
from packrat_tasks.sources.frames.repeats import with_repeats
from packrat_tasks.sources.frames.scaled_slices import scaled_frame, scaled_markup
from packrat_tasks.sources.frames.sequences import all_sequences, repeated_numbers
from packrat_tasks.sources.frames.slices import centre_of, inside_borders, pivot_of
from packrat_tasks.sources.rules.narrowing import settings_by_frame
from packrat_tasks.sources.rules.sprite_settings import (
    SpriteSettingsByName,
    has_nine_slice,
    mesh_corners,
)


class NameOptions(NamedTuple):
    atlas: str
    scale: float
    keep_extension: bool
    frame_names: FrameNames
    rename: tuple[tuple[str, str], ...]
    plays_by_index: bool  # In some format, an animation is just the frames that share a name.
    has_sheets: bool  # Some format writes a file for each sheet.
    has_only_sheets: bool
    animations: tuple[ListedAnimation, ...]
    config: str  # for messages


def name_frames(
    infos: Mapping[Source, SourceInfo],
    options: NameOptions,
    by_name: SpriteSettingsByName,
    meshes: Mapping[tuple[str, int], Mesh],
) -> tuple[FrameSet, list[Problem]]:
    """The frames, and the problems with their names or with the rules that match them."""
    frames: dict[Source, list[Frame]] = {}
    named: dict[Source, SourceInfo] = {}
    numbering: dict[Source, Numbered] = {}
    problems: list[Problem] = []
    with_rules: set[str] = set()  # sources whose pivot or nine-slice does not come from a slice
    cels = 0
    for source, info in infos.items():
        settings = by_name.of(source, info)
        by_frame = settings_by_frame(settings, info)
        if settings.repeat is not None:
            info = with_repeats(info, by_name.repeats(source, info))
        if info.patch:
            problems += _mistaken_nine_patch(source, info.patch, by_frame[0])
            source = source._replace(name=without_nine_patch_suffix(source.name))
        if options.rename:
            source, before = renamed(source, options.rename), source.name
            if not source.name or source in named:
                problems.append(_bad_renaming(source, before))
                continue
        if info.patch or any(own.pivot or own.nine_slice for own in by_frame):
            problems += _rule_conflicts(by_frame, source, info)
            with_rules.add(source.name)
        frames[source] = list(_frames(settings, by_frame, source, info, cels, meshes))
        if (factor := options.scale / settings.source_scale) != 1:
            frames[source] = [scaled_frame(frame, factor) for frame in frames[source]]
            markup = info.markup and scaled_markup(info.markup, info[:2], factor)
            info = info._replace(markup=markup)
        named[source], numbering[source] = info, settings.numbered
        cels += len(info.frames)

    sequences = list(all_sequences(named, numbering, options.atlas, options.keep_extension))
    for numbered, stem, sequence in (each for each in sequences if each[0] != "animate"):
        problems += repeated_numbers(sequence)
        for position, (number, source, extension) in enumerate(sequence):
            index = number if numbered == "suffix" else position
            frames[source] = [frames[source][0]._replace(name=stem + extension, number=index)]

    builder = _FrameSetBuilder(
        by_tag=options.frame_names == "tag", as_played=options.plays_by_index
    )
    positions = {s: builder.add_source(s, frames[s], info) for s, info in named.items()}
    for _, stem, sequence in sequences:
        if len(sequence) > 1:
            members = [member.source for member in sequence]
            repeat = next(filter(None, (named[source].repeat for source in members)), 0)
            builder.add_sequence(stem, members[0], tuple(positions[s][0] for s in members), repeat)
    if options.has_only_sheets:
        builder.add_sheets_for_stills()
    frame_set = builder.in_export_order()
    if options.animations:
        from packrat_tasks.sources.frames.listed import with_listed

        frame_set, unlisted = with_listed(
            frame_set, options.animations, options.keep_extension, options.config
        )
        problems += unlisted
    if with_rules and options.has_sheets:
        from packrat_tasks.sources.frames.rule_slices import add_rule_slices

        frame_set = add_rule_slices(frame_set, with_rules)
    return frame_set, [*problems, *builder.problems, *_name_clashes(frame_set.frames)]


def case_clashes(sources: Iterable[Source]) -> Iterator[Problem]:
    """On a disk that ignores case, a checkout keeps only one of two such files."""
    firsts: dict[str, str] = {}
    for source in sources:
        if (first := firsts.setdefault(folded(source.path), source.path)) != source.path:
            cause = f"it and {first} would be one file on Windows and macOS"
            yield Problem(source.path, cause, "Rename one of them")


class _FrameSetBuilder:
    """Collects a `FrameSet`. A frame's position is its index in the order of adding."""

    def __init__(self, *, by_tag: bool, as_played: bool) -> None:
        self.problems: list[Problem] = []
        self._by_tag, self._as_played, self._playback = by_tag, as_played, Playback()
        self._frames: list[Frame] = []
        self._animations: list[Animation] = []
        self._sheets: list[Sheet] = []

    def add_source(self, source: Source, frames: list[Frame], info: SourceInfo) -> list[int]:
        """Add a source's frames, and return the position of each."""
        markup, repeat = info.markup, info.repeat
        tags = markup.tags if markup else ()
        added = {} if tags and self._by_tag else dict(enumerate(map(self._add, frames)))
        if tags:
            self._add_tags(source, frames, tags, added)
        positions = [added[n] if n in added else self._add(f) for n, f in enumerate(frames)]
        if len(frames) > 1 and not tags:
            self._animations.append(Animation(source.name, tuple(positions), repeat))
        if len(frames) > 1 or markup:
            self._sheets.append(Sheet(source.name, source.path, tuple(positions), markup, repeat))
        return positions

    def add_sequence(
        self, stem: str, first: Source, positions: tuple[int, ...], repeat: int
    ) -> None:
        self._animations.append(Animation(stem, positions, repeat))
        self._sheets.append(Sheet(stem, first.path, positions, None, repeat))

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
        self, source: Source, frames: list[Frame], tags: Sequence[Tag], added: dict[int, int]
    ) -> None:
        """Add an animation for each tag. `added` maps frame numbers to positions, and grows."""
        try:  # Once the limit is passed, every later file would report it too.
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
            added.update(zip(own[::-1], cycle[::-1], strict=True))  # The first name wins.
            if played != own:
                cycle = tuple(added[n] for n in played)
            self._animations.append(Animation(name, cycle, repeat))

    def _add(self, frame: Frame) -> int:
        self._frames.append(frame)
        return len(self._frames) - 1


def _frames(
    settings: SpriteSettings,
    by_frame: Sequence[SpriteSettings],
    source: Source,
    info: SourceInfo,
    cel: int,
    meshes: Mapping[tuple[str, int], Mesh],
) -> Iterator[Frame]:
    """A source's frames. A rule overrides what the file says."""
    markup, patch, size = info.markup, info.patch, (info.width, info.height)
    marked = patch.centre(*size) if patch else None
    may_turn = settings.rotate and not (marked or has_nine_slice(settings, info))
    corners = mesh_corners(settings, info) if settings.mesh else 0
    for index, trimmed in enumerate(info.frames):
        number = index if len(info.frames) > 1 else STILL
        centre, pivot = marked, by_frame[index].pivot
        if borders := by_frame[index].nine_slice:
            centre = inside_borders(borders, size)
            patch = patch and patch._replace(stretch=(borders[::2], borders[1::2]))
        if pivot and info.unpadded:
            pivot = pivot[0] * info.unpadded[0] / size[0], pivot[1] * info.unpadded[1] / size[1]
        mesh = meshes[trimmed.mask, corners] if corners else None
        if settings.mesh and not corners:
            mesh = Mesh.rectangle(*trimmed.box[2:])
        yield Frame(
            name=source.name,
            number=number,
            source=source.path,
            cel=cel + index,
            cel_name=(source.name, number),
            width=info.width,
            height=info.height,
            box=trimmed.box,
            picture=trimmed.picture,
            duration=settings.duration or trimmed.duration or DEFAULT_DURATION,
            extrude=settings.extrusion,
            auto_extrude=settings.extrude == "auto",
            may_turn=may_turn,
            pivot=pivot or (pivot_of(info, index) if markup else None),
            centre=centre or (centre_of(info, index) if markup else None),
            patch=patch,
            columns=info.columns,
            is_timed_by_rule=bool(settings.duration),
            mesh=mesh,
            is_solid=trimmed.is_solid,
        )


def _bad_renaming(source: Source, before: str) -> Problem:
    result = f"`{source.name}`, as it does another of its layers" if source.name else "nothing"
    return Problem(source.path, f"`rename` turns `{before}` into {result}", "Narrow the expression")


def _mistaken_nine_patch(
    source: Source, patch: NinePatch, settings: SpriteSettings
) -> Iterator[Problem]:
    """`zoom_0.9.png` with no lines is probably a plain image, and would lose its border."""
    if settings.nine_slice is False:
        cause = "its rule with nine_slice = false matches only the name of a nine-patch"
        yield Problem(source.path, cause, f"Write `{source.name}` in `match`")
    elif not any(patch.stretch) and re.search(r"(?i)[0-9]\.9(\.png)?$", source.name):
        cause = "it is named as a nine-patch, but its top and left borders have no black line"
        fix = "Draw one along what stretches, or drop the `.9`, or set nine_slice = false in a rule"
        yield Problem(source.path, cause, fix)


def _rule_conflicts(
    by_frame: Sequence[SpriteSettings], source: Source, info: SourceInfo
) -> Iterator[Problem]:
    if info.patch and (grid := by_frame[0].grid):
        yield Problem(source.path, f"{grid} cannot split a nine-patch", "Narrow the rule's `match`")
    for borders in dict.fromkeys(own.nine_slice for own in by_frame):
        if borders and not inside_borders(borders, info[:2]):
            size = f"{info.width}x{info.height}"
            cause = f"nine_slice = {list(borders)} leaves no centre in a frame of {size}"
            yield Problem(source.path, cause, "Give thinner borders, as [left, top, right, bottom]")


def _name_clashes(frames: Sequence[Frame]) -> Iterator[Problem]:
    firsts: dict[str, Frame] = {}
    reported: set[tuple[str, str]] = set()
    for frame in frames:
        first = firsts.setdefault(frame.full_name, frame)
        if first is frame or (first.source, frame.source) in reported:
            continue
        reported.add((first.source, frame.source))
        if first.source == frame.source:
            cause = f"it gives two frames named `{frame.full_name}`"
            fix = "Rename the tag or layer, or list the file only once"
        else:
            cause = f"it and {first.source} both give a frame named `{frame.full_name}`"
            fix = "Rename or `exclude` one of them"
        yield Problem(frame.source, cause, fix)
