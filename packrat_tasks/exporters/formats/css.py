"""A style sheet with a class for each frame and each animation.

A trimmed margin is restored as padding, and the background is clipped to the content box. A larger
box with a shifted background would show the sprite's neighbours.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, chain

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import (
    NOTICE,
    STRAIGHT_ALPHA,
    Descriptors,
    Exporter,
    Option,
    for_atlas,
    no_gpu_pages,
)
from packrat_tasks.exporters.formats.web import url
from packrat_tasks.exporters.measures import decimal, frames_of
from packrat_tasks.exporters.refusals import animation_names, clashes, frame_names
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.atlas import PackedAtlas, Page, Sprite
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths

_HEADER = f'@charset "UTF-8";\n/* {NOTICE} */\n'
_BOX = "display: inline-block; flex: none; box-sizing: content-box;"
_PLAY = "play-"  # keeps the animation `walk` apart from a still of that name
_NOT_IN_A_CLASS = re.compile(r"[\0- \x7f-\x9f]")  # White space separates classes in HTML.
_NOT_IN_AN_IDENTIFIER = re.compile(r"^[-0-9]|[^-0-9A-Za-z_\xa0-\U0010ffff]")


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    path, prefix = paths.descriptor(choice.suffix), for_atlas(choice.options["prefix"], atlas.name)
    images = [url(path, page.image) for page in atlas.pages]
    styles = [_style(s, atlas.pages[s.page], images[s.page]) for s in atlas.sprites]
    rules = [
        f".{_identifier(prefix + sprite.frame.full_name)} {{ {_BOX} {style} }}\n"
        for sprite, style in zip(atlas.sprites, styles, strict=True)
    ]
    for animation in atlas.animations:
        steps = [
            (styles[n], frame.duration)
            for n, frame in zip(animation.frames, frames_of(atlas, animation), strict=True)
        ]
        rules += _animation(_identifier(prefix + _PLAY + animation.name), steps, animation.repeat)
    yield path, _HEADER + "".join(rules)


def _style(sprite: Sprite, page: Page, image: str) -> str:
    def lengths(*pixels: int) -> str:
        """In CSS pixels, so that every variant has the same size on the screen."""
        return " ".join([f"{decimal(n / page.scale) if page.scale != 1 else n}px" for n in pixels])

    frame = sprite.frame
    left, top, right, bottom = frame.box.margins(frame.width, frame.height)
    style = (
        f"width: {lengths(frame.box.width)}; height: {lengths(frame.box.height)}; "
        f"padding: {lengths(top, right, bottom, left)}; "
        f'background: url("{image}") {lengths(-sprite.x, -sprite.y)} no-repeat content-box;'
    )
    if page.scale != 1:
        style += f" background-size: {lengths(page.width, page.height)};"
    if frame.pivot:
        style += f" transform-origin: {frame.pivot[0] * 100:g}% {frame.pivot[1] * 100:g}%;"
    return style


def _animation(name: str, steps: list[tuple[str, int]], repeat: int) -> Iterator[str]:
    """`steps` holds each frame's style and duration."""
    *starts, total = accumulate((duration for _, duration in steps), initial=0)
    playing = f"animation: {name} {total}ms step-end {repeat or 'infinite'} forwards;"
    yield f"\n.{name} {{\n  {_BOX} {steps[0][0]}\n  {playing}\n}}\n@keyframes {name} {{\n"
    for start, (style, _) in zip(starts, steps, strict=True):
        # Rounded down, so that a frame is never late. The last one stays when the animation ends.
        percent = f"{start * 1_000_000 // total / 10_000:g}%"
        yield f"  {percent}{', 100%' if start == starts[-1] else ''} {{ {style} }}\n"
    yield "}\n"


def _class(name: str) -> str:
    return _NOT_IN_A_CLASS.sub("-", name)


def _identifier(name: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return f"\\3{found[0]} " if found[0].isdigit() else f"\\{found[0]}"

    return _NOT_IN_AN_IDENTIFIER.sub(escape, _class(name))


def _clashing_classes(frame_set: FrameSet, choice: FormatChoice) -> Iterator[Problem]:
    frames = dict(frame_names(frame_set))  # Equal names are an error already.
    animations = ((_PLAY + name, source) for name, source in animation_names(frame_set))
    return clashes(chain(frames.items(), animations), "a CSS class that ends in", _class)


EXPORTER = Exporter(
    ".css",
    export,
    options={"prefix": Option("{atlas}-", r"\S*", "text without spaces")},
    limits={"rotate": (False,), "alpha": STRAIGHT_ALPHA},
    premultiplies=True,
    errors=(_clashing_classes,),
    gpu=no_gpu_pages,
)
