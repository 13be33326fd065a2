"""Phaser's multiatlas, which holds all pages in one file, and a file of its animations."""

from packrat_tasks.exporters.base import (
    IN_KTX,
    STRAIGHT_ALPHA,
    Descriptors,
    Exporter,
    GpuNeeds,
    Option,
    for_atlas,
)
from packrat_tasks.exporters.formats.json_text import (
    block,
    encode,
    fields,
    normal_map_field,
    page_fields,
)
from packrat_tasks.exporters.formats.texture_packer import APP_FIELDS, array_record
from packrat_tasks.exporters.formats.web import reserved_names, slice_fields, url
from packrat_tasks.exporters.measures import frames_of
from packrat_tasks.exporters.pivots import with_usual_pivots
from packrat_tasks.exporters.refusals import repeated_animations
from packrat_tasks.exporters.slices import FrameSlice, chosen_slices
from packrat_tasks.model.art import Animation
from packrat_tasks.model.atlas import PackedAtlas, Page
from packrat_tasks.model.settings import FormatChoice, Settings
from packrat_tasks.outputs.paths import EditionPaths, OutputPath

_OBJECT_KEYS = {"__proto__", "hasOwnProperty"}  # Phaser's tables are plain objects.


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    atlas = with_usual_pivots(atlas, (0.5, 0.5))
    path, slices = paths.descriptor(choice.suffix), chosen_slices(atlas, choice)
    textures = block('"textures": [', (_texture(path, p, slices) for p in atlas.pages), "]", 1)
    yield path, block("{", (textures, block('"meta": {', APP_FIELDS, "}", 1)), "}\n")

    key = for_atlas(choice.options["key"], atlas.name)
    prefix = for_atlas(choice.options["animations_prefix"], atlas.name)
    animations = (_animation(atlas, animation, key, prefix) for animation in atlas.animations)
    anims = block('"anims": [', animations, "]", 1)
    yield paths.descriptor(choice.options["animations_suffix"]), block("{", [anims], "}\n")


def _texture(path: OutputPath, page: Page, slices: dict[int, list[FrameSlice]]) -> str:
    """Phaser keeps each frame's whole record, as its `customData`."""
    records = (array_record(s, *slice_fields(slices.get(s.frame.cel))) for s in page.sprites)
    frames = block('"frames": [', records, "]", 3)
    normals = normal_map_field("normalMap", path, page, url)
    return block("{", [*page_fields(path, page, url), *normals, frames], "}", 2)


def _animation(atlas: PackedAtlas, animation: Animation, key: str, prefix: str) -> str:
    frames = frames_of(atlas, animation)
    head = fields(
        key=prefix + animation.name,
        type="frame",
        duration=sum(frame.duration for frame in frames),
        repeat=animation.repeat - 1,  # Phaser counts the plays after the first; -1 is for ever.
    )
    # Phaser divides the total evenly among the frames, and some versions then add each frame's own
    # duration. So frames get their own only if they differ.
    own = ', "duration": {}' if len({frame.duration for frame in frames}) > 1 else ""
    steps = (
        f'{{"key": {encode(key)}, "frame": {encode(f.full_name)}{own.format(f.duration)}}}'
        for f in frames
    )
    return block(f'{{{", ".join(head)}, "frames": [', steps, "]}", 2)


def _gpu(choice: FormatChoice, settings: Settings) -> GpuNeeds:
    """Phaser premultiplies other pages as it uploads them, and Phaser 4 flips them too.

    WebGL can do neither to a compressed page, so the file must be that way already.
    """
    if not (version := choice.options["version"]):
        fix = 'Write it as { format = "phaser", version = "4" }, or "3"'
        return GpuNeeds(IN_KTX, refusal=("Phaser 3 and 4 need their rows in opposite orders", fix))
    if any(each.is_normal for each in settings.maps):
        fix = 'Use image = "png", or drop the normal map'
        return GpuNeeds(IN_KTX, refusal=("Phaser loads no normal map with such pages", fix))
    sides = {"power_of_two": (True,)} if settings.mipmaps else {}
    return GpuNeeds(IN_KTX, {"alpha": ("premultiply",), "bottom_up": (version == "4",), **sides})


EXPORTER = Exporter(
    ".phaser.json",
    export,
    options={
        "key": Option("{atlas}"),
        "animations_prefix": Option("", r"(?s).*"),
        "animations_suffix": Option(".anims.json"),
        "slices": Option(False),
        "version": Option("", choices=("3", "4")),
    },
    limits={"rotate": (False,), "alpha": STRAIGHT_ALPHA},
    premultiplies=True,
    wraps=True,
    errors=(
        repeated_animations,
        reserved_names("Phaser", frames={"__BASE", *_OBJECT_KEYS}, animations=_OBJECT_KEYS),
    ),
    gpu=_gpu,
)
