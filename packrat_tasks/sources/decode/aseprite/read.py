"""Run the stages of reading, and check the limits that depend on the selection."""

from collections.abc import Iterator

from packrat_tasks.base.names import composed
from packrat_tasks.model import limits
from packrat_tasks.model.tags import Names, Selection, tag_paths
from packrat_tasks.sources.decode.aseprite.choose import choose_frames, choose_layers
from packrat_tasks.sources.decode.aseprite.composite import Compositor
from packrat_tasks.sources.decode.aseprite.describe import describe
from packrat_tasks.sources.decode.aseprite.parse import parse
from packrat_tasks.sources.decode.checks import SELECT_LESS, check_limit
from packrat_tasks.sources.decode.parts import Part


def read_parts(data: bytes, selection: Selection) -> list[Part]:
    """See `read_aseprite`. Every limit is checked before a pixel is inflated."""
    document = parse(data)
    kept, kept_tags = choose_frames(document, selection)
    choices = choose_layers(document, selection)
    frames = len(choices) * len(kept)
    pixels = frames * document.width * document.height
    check_limit(frames, limits.MAX_ASEPRITE_SPLIT_FRAMES, "frames once split", SELECT_LESS)
    check_limit(pixels, limits.MAX_SOURCE_PIXELS, "pixels once split", SELECT_LESS)

    compositors = [Compositor(document, choice.layers, kept) for choice in choices]
    work = sum(compositor.work() for compositor in compositors)
    check_limit(work, limits.MAX_ASEPRITE_WORK, "pixels' worth of drawing", SELECT_LESS)

    markups = describe(document, [choice.layers for choice in choices], kept_tags, kept)
    layers = (name for layer in document.layers for name in (composed(layer.name), layer.path))
    tags = [*(composed(tag.name) for tag in document.tags), *tag_paths(document.tags)]
    names = Names(tuple(dict.fromkeys(layers)), tuple(dict.fromkeys(tags)))
    size = document.width, document.height
    parts = []
    for choice, compositor, markup in zip(choices, compositors, markups, strict=True):
        part = Part(size, len(kept), compositor.frames(), name=choice.name, markup=markup)
        parts.append(part._replace(names=names, warnings=tuple(_warnings(compositor))))
    return parts


def _warnings(compositor: Compositor) -> Iterator[tuple[str, str]]:
    for layer in compositor.layers_unlike_editor():
        yield (
            f"layer {layer!r} will not look as it does in the editor, since Aseprite exports an "
            "indexed sprite without opacity, blend modes or mixing of translucent colours",
            "Change the sprite's colour mode to RGB",
        )
