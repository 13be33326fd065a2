"""The steps between the scan and the write. Here each is given the settings that it needs."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from packrat_tasks.bake.arrangement import Arrangement
from packrat_tasks.bake.baked_files import without_paths
from packrat_tasks.bake.budget import Download, costs_of, largest_listed, overruns
from packrat_tasks.bake.place import Placed, oversized, place
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.base.names import folded
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters import exporter, output_paths, turns_anticlockwise
from packrat_tasks.exporters.file_names import unportable_files, unwritable_files
from packrat_tasks.model.art import FrameSet, Source
from packrat_tasks.model.atlas import (
    AtlasStats,
    BakedFiles,
    Edition,
    Output,
    PackedAtlas,
)
from packrat_tasks.model.settings import FormatChoice, Job, Variant
from packrat_tasks.model.work import Work
from packrat_tasks.outputs import layout_lock
from packrat_tasks.outputs.paths import EditionPaths
from packrat_tasks.pages.compose import ComposeOptions, PagePlan, compose_page
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.pages.encoding import (
    Encoded,
    EncodeOptions,
    LoadPictures,
    PageToEncode,
    encode_pages,
)
from packrat_tasks.sources.frames.naming import NameOptions, case_clashes, name_frames
from packrat_tasks.sources.read.enlarging import refusal_if_too_large
from packrat_tasks.sources.read.reader import Art, Reader
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

__all__ = ["Art", "Encoded", "Named", "Placed", "place"]


class Named(NamedTuple):
    frames: FrameSet
    problems: list[Problem]
    work: Work


class Reused(NamedTuple):
    """Stands for the steps that a cached arrangement has spared."""

    work: Work


class BakedVariant(NamedTuple):
    arrangement: Arrangement
    pages: list[list[Output]]  # of each edition


def read(job: Job, variant: Variant, reader: Reader, tools: Tools) -> Art:
    """What the largest variant cannot hold is refused before the first is made."""

    def read_as(other: Variant) -> Art:
        return Reader(job, other, reader.sources, tools.cache, tools.workers).read()

    if variant == job.recipe.variants[0]:
        refused = refusal_if_too_large(job.recipe.largest_variant, read_as)
        if refused:
            return refused
    return reader.read()


def name(job: Job, variant: Variant, sources: Sequence[Source], art: Art) -> Named:
    """The frames, with all that would keep them off a page or out of a format."""
    settings = variant.settings
    formats = [(exporter(choice.name), choice) for choice in settings.formats]
    options = NameOptions(
        variant.atlas,
        variant.factor,
        settings.numbered,
        settings.keep_extension,
        settings.frame_names,
        plays_by_index=any(e.plays_by_index for e, _ in formats),
        has_sheets=any(e.writes_sheets for e, _ in formats),
        has_only_sheets={e.writes_sheets for e, _ in formats if not e.is_common} == {True},
    )
    frames, problems = name_frames(art.infos, options, SpriteSettingsByName(settings))
    problems += [*case_clashes(sources), *oversized(job, variant, frames.frames)]
    problems += (p for e, choice in formats for check in e.errors for p in check(frames, choice))
    parts = [part for e, choice in formats if e.parts for part in e.parts(frames, choice)]
    problems += unwritable_files(parts, editions_of(job, variant))
    return Named(frames, problems, Work(warnings=tuple(unportable_files(parts))))


def compose(variant: Variant, atlas: PackedAtlas, art: Art) -> tuple[list[PagePlan], list[str]]:
    """The plan of each page, and the pictures that their numbers stand for."""
    settings = variant.settings
    options = ComposeOptions(settings.padding, settings.alpha, turns_anticlockwise(settings))
    pictures = dict.fromkeys(frame.picture for info in art.infos.values() for frame in info.frames)
    numbers = {picture: number for number, picture in enumerate(pictures)}
    return [compose_page(page, options, numbers) for page in atlas.pages], list(pictures)


def editions_of(job: Job, variant: Variant) -> list[EditionPaths]:
    """The paths of a variant in each of its image types."""
    return [paths for paths in output_paths(job.recipe).editions if paths.variant == variant.name]


def encode(
    variant: Variant,
    plans: list[PagePlan],
    pictures: list[str],
    paths: EditionPaths,
    load: LoadPictures,
    tools: Tools,
) -> Encoded:
    settings = {key: getattr(variant.settings, key) for key in ENCODERS[paths.image].options}
    files = ((plan, paths.page(plan.number)) for plan in plans)
    pages = [PageToEncode(plan, pictures, file.plain, file.final) for plan, file in files]
    options, (cache, workers, outputs) = EncodeOptions(paths.image, settings), tools
    return encode_pages(pages, options, load, outputs.content, cache, workers)


def export(
    variant: Variant, atlas: PackedAtlas, files: list[Output], paths: EditionPaths
) -> Edition:
    pages = (page._replace(image=file.path) for page, file in zip(atlas.pages, files, strict=True))
    atlas = atlas._replace(pages=tuple(pages))
    formats = [c for c in variant.settings.formats if not exporter(c.name).is_common]
    return Edition(atlas, paths.image, files, list(_descriptors(atlas, formats, paths)))


def arrangement_of(
    job: Job,
    variant: Variant,
    plans: list[PagePlan],
    editions: list[Edition],
    lock_lines: list[str],
    warnings: list[Problem],
    tools: Tools,
) -> Arrangement:
    """The descriptors' bytes go into the cache."""
    settings, atlas, common = job.recipe.settings, editions[0].atlas, []
    if variant == job.recipe.variants[0]:
        formats = [choice for choice in settings.formats if exporter(choice.name).is_common]
        common = list(_descriptors(atlas, formats, output_paths(job.recipe).common))
    descriptors = [edition.descriptors for edition in editions]
    cache, _, outputs = tools
    for file in chain(*descriptors, common):
        if outputs.content(file.path) != file.digest or not cache.holds_file(file.digest):
            cache.put_file(file.digest, [file.data or b""])
    places = {(sprite.page, sprite.covered) for sprite in atlas.sprites}
    area = sum(rect.width * rect.height for _, rect in places)
    largest = largest_listed(atlas) if settings.budget else ""
    return Arrangement(plans, descriptors, common, area, largest, lock_lines, warnings)


def collect(job: Job, sources: Sequence[Source], variants: list[BakedVariant]) -> BakedFiles:
    """All the atlas's files."""
    settings, arrangements = job.recipe.settings, [baked.arrangement for baked in variants]
    files = [file for baked in variants for file in chain(*baked.pages)]
    files += [file for each in arrangements for file in chain(*each.descriptors)]
    files += (first := arrangements[0]).common
    fail_on(_shared_paths(job, files))
    stats = AtlasStats(
        page_sizes=[list(page.size) for page in first.pages],
        sprite_area=first.sprite_area,
        bands=sum(len(p.bands) * len(a.descriptors) for a in arrangements for p in a.pages),
        overruns=list(overruns(settings, list(_downloads(job, variants)))),
    )
    lines = [line for each in arrangements for line in each.lock_lines]
    lock = layout_lock.render(lines) if settings.stable else None
    warnings = [warning for each in arrangements for warning in each.warnings]
    return BakedFiles(files, stats, without_paths(warnings, job, sources), lock)


def _downloads(job: Job, variants: list[BakedVariant]) -> Iterator[Download]:
    for variant, (arrangement, pages) in zip(job.recipe.variants, variants, strict=True):
        sizes, name = [page.size for page in arrangement.pages], variant.atlas + variant.name
        editions = zip(editions_of(job, variant), pages, arrangement.descriptors, strict=True)
        for paths, *files in editions:
            costs = costs_of(paths.image, sizes, chain(*files))
            yield Download(name, paths.image, costs, arrangement.largest_sprites)


def _descriptors(
    atlas: PackedAtlas, formats: list[FormatChoice], paths: EditionPaths
) -> Iterator[Output]:
    for choice in formats:
        chosen = exporter(choice.name)
        own_paths = paths if chosen.is_shipped else paths._replace(is_hashed=False)
        for path, text in chosen.export(atlas, choice, own_paths):
            content = digest(data := text.encode())
            yield Output(path.final(content), len(data), content, data)


def _shared_paths(job: Job, files: Sequence[Output]) -> Iterator[Problem]:
    """A suffix can pass for a page's number or a variant's name, as `_1.png` does."""
    firsts: dict[str, Output] = {}
    for file in files:
        if firsts.setdefault(folded(file.path), file) is not file:
            cause = f"two files of the atlas `{job.recipe.name}` would both be {file.path}"
            yield Problem(job.workspace.config, cause, "Give its formats another `suffix`")
