"""PixiJS's spritesheets: JSON Hash with anchors, borders and animations, a file for each page."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.exporters.base import (
    IN_DDS,
    IN_KTX,
    STRAIGHT_ALPHA,
    TOP_DOWN,
    Descriptors,
    Exporter,
    GpuNeeds,
    Option,
)
from packrat_tasks.exporters.formats.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    normal_map_field,
    page_fields,
    point,
)
from packrat_tasks.exporters.formats.texture_packer import APP_FIELDS, animation_field, linked_files
from packrat_tasks.exporters.formats.web import reserved_names, slice_fields, url
from packrat_tasks.exporters.measures import borders, frames_of
from packrat_tasks.exporters.meshes import mesh_lists
from packrat_tasks.exporters.pivots import with_usual_pivots
from packrat_tasks.exporters.refusals import repeated_animations
from packrat_tasks.exporters.slices import FrameSlice, chosen_slices
from packrat_tasks.model.art import Animation
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths, OutputPath


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    if not choice.options["span_pages"]:
        fail_on(_split_animations(atlas))
    atlas = with_usual_pivots(atlas, (0, 0))
    by_page: dict[int, list[Animation]] = defaultdict(list)
    for animation in atlas.animations:
        by_page[atlas.sprites[animation.frames[0]].page].append(animation)
    slices = chosen_slices(atlas, choice)

    def describe(number: int, path: OutputPath, links: list[str]) -> str:
        page = atlas.pages[number]
        meta = APP_FIELDS + page_fields(path, page, _page_url)
        meta += normal_map_field("normal_map", path, page, url) + links
        records = (_record(s, page.scale, slices.get(s.frame.cel)) for s in page.sprites)
        sections = (
            block('"frames": {', records, "}", 1),
            block('"animations": {', (animation_field(atlas, a) for a in by_page[number]), "}", 1),
            block('"timing": {', (_timing(atlas, a) for a in by_page[number]), "}", 1),
            block('"meta": {', meta, "}", 1),
        )
        return block("{", sections, "}\n")

    files = [paths.descriptor(choice.suffix, page.number) for page in atlas.pages]
    return linked_files(files, describe, url)


def without_resolution(address: str) -> str:
    """The same URL with the `x` of any `@2x` escaped.

    Pixi multiplies the size of a page for the GPU by that number, and then cannot upload it.
    """
    return re.sub(r"(@[0-9.]+)x", r"\1%78", address)


def _page_url(descriptor: OutputPath, target: str) -> str:
    """To escape a folder such as `@2x` that both lie in, the link leaves it and comes back."""
    address = url(descriptor, target)
    if not target.endswith((".ktx", ".dds")):
        return address
    folder = posixpath.dirname(descriptor.start)
    if descriptor.page_link is None and without_resolution(folder) != folder:
        address = "../" * len(folder.split("/")) + quote(target, safe="/@")
    return without_resolution(address)


def _record(sprite: Sprite, scale: float, slices: list[FrameSlice] | None) -> str:
    frame, parts = sprite.frame, [frame_fields(sprite)]
    if frame.pivot:
        parts += fields(anchor=point(frame.pivot))
    if frame.centre:
        # Pixi divides every other length by `meta.scale`, but takes these as they are.
        widths = (n if scale == 1 else round(n / scale, 6) for n in borders(frame))
        sides = zip(("left", "top", "right", "bottom"), widths, strict=True)
        parts += fields(borders=dict(sides))
    parts += fields(**mesh_lists(sprite))
    parts += slice_fields(slices, scale)  # Pixi draws every variant at one size.
    return f"{encode(frame.full_name)}: {{{', '.join(parts)}}}"


def _timing(atlas: PackedAtlas, animation: Animation) -> str:
    """Pixi's `animations` has no durations, but the game can read them from this extra field."""
    durations = [frame.duration for frame in frames_of(atlas, animation)]
    return f'{encode(animation.name)}: {{"durations": {durations}, "repeat": {animation.repeat}}}'


def _split_animations(atlas: PackedAtlas) -> Iterator[Problem]:
    for animation in atlas.animations:
        if (pages := len({atlas.sprites[position].page for position in animation.frames})) > 1:
            yield Problem(
                atlas.sprites[animation.frames[0]].frame.source,
                f"the animation `{animation.name}` lies on {pages} pages, "
                "so it would have gaps in Pixi's `sheet.animations`",
                "Raise `max_size`, leave `keep_together` on, and repack a `stable` atlas; or give "
                "the format `span_pages = true`, and play it with `AnimatedSprite.fromFrames`",
            )


def _gpu(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    """Its loaders take these pages for straight, whatever `alphaMode` they are given."""
    return GpuNeeds(IN_KTX + IN_DDS, {**TOP_DOWN, "alpha": STRAIGHT_ALPHA})


EXPORTER = Exporter(
    ".pixi.json",
    export,
    options={"span_pages": Option(False), "slices": Option(False)},
    premultiplies=True,
    errors=(
        repeated_animations,
        reserved_names("Pixi", frames={"__proto__"}, animations={"__proto__"}),
    ),
    gpu=_gpu,
)
