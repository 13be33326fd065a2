"""The steps that make an arrangement. Here each is given the settings that it needs."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from packrat_tasks.bake.arrangement import Arrangement
from packrat_tasks.bake.baked_files import OnDisk
from packrat_tasks.bake.budget import largest_listed
from packrat_tasks.bake.place import Placed, oversized, place
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.keys import digest
from packrat_tasks.cache.store import Cache
from packrat_tasks.exporters import editions_of, exporter, output_paths, turns_anticlockwise
from packrat_tasks.exporters.file_names import unportable_files, unwritable_files
from packrat_tasks.model.art import FrameSet, Sources
from packrat_tasks.model.atlas import (
    Edition,
    Output,
    PackedAtlas,
)
from packrat_tasks.model.settings import FormatChoice, Job, Variant
from packrat_tasks.model.work import Work
from packrat_tasks.outputs.paths import EditionPaths
from packrat_tasks.pages.compose import ComposeOptions, PagePlan, compose_page
from packrat_tasks.sources.frames.naming import NameOptions, case_clashes, name_frames
from packrat_tasks.sources.read.enlarging import refusal_if_too_large
from packrat_tasks.sources.read.reader import Art, Reader
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

__all__ = ["Art", "Named", "Placed", "place"]


class Named(NamedTuple):
    frames: FrameSet
    problems: list[Problem]
    work: Work


def read(job: Job, variant: Variant, reader: Reader, tools: Tools) -> Art:
    """The art with its meshes. What the largest variant cannot hold is refused at the first."""

    def read_as(other: Variant) -> Art:
        return Reader(job, other, reader.all_sources, tools.cache, tools.workers).read()

    if variant == job.recipe.variants[0]:
        refused = refusal_if_too_large(job.recipe.largest_variant, read_as)
        if refused:
            return refused
    art = reader.read()
    if variant.settings.has_meshes:
        from packrat_tasks.bake.meshes import with_meshes

        return with_meshes(art, variant, reader, tools)
    return art


def name_options(job: Job, variant: Variant) -> NameOptions:
    settings = variant.settings
    formats = [exporter(choice.name) for choice in settings.formats]
    return NameOptions(
        variant.atlas,
        variant.scale,
        settings.keep_extension,
        settings.frame_names,
        settings.rename,
        plays_by_index=any(e.plays_by_index for e in formats),
        has_sheets=any(e.writes_sheets for e in formats),
        has_only_sheets={e.writes_sheets for e in formats if not e.is_common} == {True},
        animations=settings.animations,
        config=job.workspace.config,
    )


def name(job: Job, variant: Variant, sources: Sources, art: Art) -> Named:
    """The frames, with all that would keep them off a page or out of a format."""
    settings, options = variant.settings, name_options(job, variant)
    formats = [(exporter(choice.name), choice) for choice in settings.formats]
    frames, problems = name_frames(art.infos, options, SpriteSettingsByName(settings), art.meshes)
    problems += [*case_clashes(sources), *oversized(job, variant, frames.frames)]
    problems += (p for e, choice in formats for check in e.errors for p in check(frames, choice))
    parts = [part for e, choice in formats if e.parts for part in e.parts(frames, choice)]
    problems += unwritable_files(parts, editions_of(job.recipe, variant))
    return Named(frames, problems, Work(warnings=tuple(unportable_files(parts))))


def compose(variant: Variant, atlas: PackedAtlas, art: Art) -> tuple[list[PagePlan], list[str]]:
    """The plan of each page, and the pictures that their numbers stand for."""
    settings = variant.settings
    options = ComposeOptions(
        settings.padding, settings.alpha, turns_anticlockwise(settings), settings.mipmaps
    )
    pictures = dict.fromkeys(frame.picture for info in art.infos.values() for frame in info.frames)
    numbers = {picture: number for number, picture in enumerate(pictures)}
    return [compose_page(page, options, numbers) for page in atlas.pages], list(pictures)


def export(
    variant: Variant,
    atlas: PackedAtlas,
    files: list[Output],
    maps: list[list[Output]],
    paths: EditionPaths,
) -> Edition:
    """`maps` has the pages of each map."""
    names = [choice.name for choice in variant.settings.maps]
    pages = (
        page._replace(image=file.path, maps=tuple(zip(names, [m.path for m in own], strict=True)))
        for page, file, *own in zip(atlas.pages, files, *maps, strict=True)
    )
    premultiplied = variant.settings.alpha_of(paths.image) == "premultiply"
    atlas = atlas._replace(pages=tuple(pages), premultiplied=premultiplied)
    formats = [c for c in variant.settings.formats if not exporter(c.name).is_common]
    descriptors = list(_descriptors(atlas, formats, paths))
    return Edition(
        atlas, paths.image, files, descriptors, list(chain(*maps)), variant.settings.mipmaps
    )


def arrangement_of(
    job: Job,
    variant: Variant,
    plans: list[PagePlan],
    editions: list[Edition],
    lock_lines: list[str],
    warnings: Sequence[Problem],
) -> Arrangement:
    settings, atlas, common = job.recipe.settings, editions[0].atlas, []
    if variant == job.recipe.variants[0]:
        formats = [choice for choice in settings.formats if exporter(choice.name).is_common]
        common = list(_descriptors(atlas, formats, output_paths(job.recipe).common))
    descriptors = [edition.descriptors for edition in editions]
    places = {(sprite.page, sprite.covered) for sprite in atlas.sprites}
    area = sum(rect.width * rect.height for _, rect in places)
    largest = largest_listed(atlas) if variant.settings.budget else ""
    return Arrangement(plans, descriptors, common, area, largest, lock_lines, list(warnings))


def store_descriptors(arrangement: Arrangement, cache: Cache, on_disk: OnDisk) -> None:
    for file in chain(*arrangement.descriptors, arrangement.common):
        if on_disk(file.path) != file.digest or not cache.holds_file(file.digest):
            cache.put_file(file.digest, [file.data or b""])


def _descriptors(
    atlas: PackedAtlas, formats: list[FormatChoice], paths: EditionPaths
) -> Iterator[Output]:
    for choice in formats:
        chosen = exporter(choice.name)
        own_paths = paths if chosen.is_shipped else paths._replace(is_hashed=False)
        for path, text in chosen.export(atlas, choice, own_paths):
            content = digest(data := text.encode())
            yield Output(path.final(content), len(data), content, data)
