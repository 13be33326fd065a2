"""A typed Python module for pygame-ce, Arcade or pyglet: an atlas's data, and code that loads it.

The code is that of `python_runtime/`. The data is JSON in a string, which a running game reads
again from the file without running it.
"""

import json
from collections.abc import Collection, Mapping

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.exporters.base import (
    NOTICE,
    STRAIGHT_ALPHA,
    Descriptors,
    Exporter,
    Option,
    link,
    no_gpu_pages,
)
from packrat_tasks.exporters.measures import borders, frames_of, pivot_in_pixels
from packrat_tasks.exporters.refusals import repeated_animations
from packrat_tasks.exporters.slices import FrameSlice, slices_by_cel
from packrat_tasks.model.art import Animation
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.manifest import JOURNAL, MANIFEST
from packrat_tasks.outputs.paths import EditionPaths

_MODULE = '''\
# {notice}
# fmt: off
"""A sprite atlas for {engine}. `Atlas()` loads it."""

{imports}

__all__ = ["Animation", "AnimationName", "Atlas", "Box", "Frame", "FrameName", "SliceName"]

BAKED = r"""
{{
  "pages": {pages},
  "manifest": {manifest},
  "journal": {journal},
  "scale": {scale:g},
  "frames": {{{frames}
  }},
  "animations": {{{animations}
  }}
}}
"""

FrameName: typing.TypeAlias = {frame_names}
AnimationName: typing.TypeAlias = {animation_names}
SliceName: typing.TypeAlias = {slice_names}


{code}
'''


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    from packrat_tasks.exporters.formats.python_source import runtime

    path, engine = paths.descriptor(choice.suffix), str(choice.options["engine"])
    if engine == "pygame" and paths.image == "avif" and not paths.image_mark:
        cause, fix = "pygame-ce cannot load AVIF", 'Set another `image`, such as "png" or "webp"'
        fail_on(Problem(page.image, cause, fix) for page in atlas.pages[:1])
    slices = slices_by_cel(atlas)
    frames = {s.frame.full_name: _frame(s, slices[s.frame.cel]) for s in atlas.sprites}
    animations = {a.name: _animation(atlas, a) for a in atlas.animations}
    imports, code = runtime(engine)
    text = _MODULE.format(
        notice=NOTICE,
        engine=engine,
        imports=imports,
        pages=_json([link(path, page.image) for page in atlas.pages]),
        manifest=_json(link(path, paths.atlas + MANIFEST)),
        journal=_json(link(path, paths.atlas + JOURNAL)),
        scale=atlas.scale,
        frames=_members(frames),
        animations=_members(animations),
        frame_names=_literal(frames),
        animation_names=_literal(animations),
        slice_names=_literal(sorted({item.name for found in slices.values() for item in found})),
        code=code,
    )
    yield path, text


def _frame(sprite: Sprite, slices: list[FrameSlice]) -> dict[str, object]:
    """The fields of the runtime's `Entry`."""
    frame = sprite.frame
    optional = {
        "pivot": frame.pivot and pivot_in_pixels(frame),
        "borders": frame.centre and borders(frame),
        "slices": [(item.name, item.bounds) for item in slices],
    }
    return {
        "page": sprite.page,
        "at": (sprite.x, sprite.y),
        "turned": sprite.turned,
        "kept": frame.box,
        "size": (frame.width, frame.height),
    } | {field: value for field, value in optional.items() if value}


def _animation(atlas: PackedAtlas, animation: Animation) -> dict[str, object]:
    frames = frames_of(atlas, animation)
    return {
        "frames": [frame.full_name for frame in frames],
        "durations": [frame.duration for frame in frames],
        "repeat": animation.repeat,
    }


def _members(table: Mapping[str, object]) -> str:
    return ",".join(f"\n    {_json(name)}: {_json(value)}" for name, value in table.items())


def _literal(names: Collection[str]) -> str:
    """A `Literal` cannot be empty, so with no names it has the empty one."""
    return "typing.Literal[\n" + "".join(f"    {_json(n)},\n" for n in names or [""]) + "]"


# Text in this form is a Python string too, and never has three quotes in a row.
_json = json.JSONEncoder(ensure_ascii=False).encode


EXPORTER = Exporter(
    ".py",
    export,
    options={"engine": Option("pygame", choices=("pygame", "arcade", "pyglet"))},
    limits={"alpha": STRAIGHT_ALPHA},
    errors=(repeated_animations,),
    is_shipped=False,  # A name with a hash in it could not be imported.
    gpu=no_gpu_pages,
)
