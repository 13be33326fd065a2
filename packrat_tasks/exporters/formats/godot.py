"""Resources for Godot: one SpriteFrames, and a folder of AtlasTextures and StyleBoxTextures."""

from collections.abc import Iterable, Iterator, Sequence

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import TOP_DOWN, Descriptors, Exporter, GpuNeeds, Option
from packrat_tasks.exporters.formats.godot_text import Godot3, Godot4
from packrat_tasks.exporters.refusals import (
    Named,
    animation_names,
    clashes,
    frame_names,
    unwritable,
)
from packrat_tasks.exporters.slices import blaming_slices, chosen_slices, slice_texts
from packrat_tasks.model.art import STILL, Animation, FrameSet
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.limits import MAX_GODOT_ENTRIES
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths

_VERSIONS = {"3": Godot3, "4": Godot4}


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    godot = _VERSIONS[choice.options["version"]](atlas, chosen_slices(atlas, choice))
    frame_set = FrameSet(tuple(sprite.frame for sprite in atlas.sprites), atlas.animations, ())
    path = paths.descriptor(choice.suffix)
    yield path, godot.sprite_frames(path, _animations(frame_set, choice))
    for position in _textures(frame_set, choice):
        path = paths.part(frame_set.frames[position].full_name, choice.suffix)
        yield path, godot.atlas_texture(path, atlas.sprites[position])
    for position in _style_boxes(frame_set):
        path = paths.part(frame_set.frames[position].full_name, choice.options["stylebox_suffix"])
        yield path, godot.style_box(path, atlas.sprites[position])


def _stills(frame_set: FrameSet) -> list[int]:
    """The positions of the still frames, and of those that no animation shows."""
    shown = {
        frame_set.frames[at].cel for animation in frame_set.animations for at in animation.frames
    }
    return [n for n, f in enumerate(frame_set.frames) if f.number == STILL or f.cel not in shown]


def _animations(frame_set: FrameSet, choice: FormatChoice) -> Sequence[Animation]:
    """A still that gets no file of its own is an animation of one frame."""
    stills = _stills(frame_set) if choice.options["textures"] == "none" else []
    return [
        *frame_set.animations,
        *(Animation(frame_set.frames[n].full_name, (n,)) for n in stills),
    ]


def _textures(frame_set: FrameSet, choice: FormatChoice) -> Sequence[int]:
    """The positions of the frames that get an AtlasTexture."""
    which = choice.options["textures"]
    return {"all": range(len(frame_set.frames)), "stills": _stills(frame_set), "none": ()}[which]


def _style_boxes(frame_set: FrameSet) -> list[int]:
    return [position for position, frame in enumerate(frame_set.frames) if frame.centre]


def _files(frame_set: FrameSet, choice: FormatChoice) -> list[Named]:
    frames = frame_set.frames
    files = [(frames[n], choice.suffix) for n in _textures(frame_set, choice)]
    files += ((frames[n], choice.options["stylebox_suffix"]) for n in _style_boxes(frame_set))
    return [(frame.full_name + suffix, frame.source) for frame, suffix in files]


def _name_problems(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    animations = list(
        animation_names(frame_set._replace(animations=tuple(_animations(frame_set, choice))))
    )
    names = [*frame_names(frame_set), *animations]
    yield from _with_nul(names)
    yield from blaming_slices(_with_nul(slice_texts(frame_set, choice)))
    yield from clashes(animations, "the animation")


def _with_nul(names: Iterable[Named]) -> Iterator[Problem]:
    return unwritable(names, lambda name: "\0" in name, "Godot, whose strings cannot contain NUL")


def _length_problems(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    """Repeats are written out, so a small file can ask for gigabytes."""
    godot = _VERSIONS[choice.options["version"]]

    def entries(animation: Animation) -> int:
        durations = [frame_set.frames[position].duration for position in animation.frames]
        return godot.cycle_length(list(animation.durations) or durations) * (animation.repeat or 1)

    if (total := sum(map(entries, frame_set.animations))) > MAX_GODOT_ENTRIES:
        longest = max(frame_set.animations, key=entries)
        yield Problem(
            frame_set.frames[longest.frames[0]].source,
            f"written out for Godot, the atlas's animations have {total:,} frames, "
            f"over the limit of {MAX_GODOT_ENTRIES:,}, and `{longest.name}` has the most",
            "Give it fewer repeats, or let it loop for ever",
        )


def _gpu(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    return GpuNeeds(("bc3.dds",) if choice.options["version"] == "3" else None, TOP_DOWN)


EXPORTER = Exporter(
    ".tres",
    export,
    options={
        "version": Option("4", choices=("3", "4")),
        "textures": Option("stills", choices=("stills", "all", "none")),
        "stylebox_suffix": Option(".stylebox.tres"),
        "slices": Option(False),
    },
    limits={"rotate": (False,)},
    errors=(_name_problems, _length_problems),
    parts=_files,
    gpu=_gpu,
)
