"""The steps between the scan and the write. Here each is given the settings that it needs."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from packrat_tasks.bake.baked_files import without_paths
from packrat_tasks.bake.budget import overruns
from packrat_tasks.bake.place import Placed, oversized, place
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.base.names import folded
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters import exporter, output_paths, turns_anticlockwise
from packrat_tasks.exporters.file_names import unportable_files, unwritable_files
from packrat_tasks.model.art import FrameSet, Source
from packrat_tasks.model.atlas import (
    BAND_ROWS,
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
from packrat_tasks.pages.compose import BandContent, ComposeOptions, compose_page
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.pages.encoding import Encoded, EncodeOptions, PageToEncode, encode_pages
from packrat_tasks.sources.frames.naming import NameOptions, case_clashes, name_frames
from packrat_tasks.sources.read.enlarging import refusal_if_too_large
from packrat_tasks.sources.read.reader import Art, read_art
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

__all__ = ["Art", "Encoded", "Named", "Placed", "place"]


class Named(NamedTuple):
    frames: FrameSet
    problems: list[Problem]
    work: Work


def read(job: Job, variant: Variant, sources: Sequence[Source], tools: Tools) -> Art:
    """What the largest variant cannot hold is refused before the first is made."""
    read_as = partial(read_art, job, sources=sources, cache=tools.cache, workers=tools.workers)
    if variant == job.recipe.variants[0]:
        refused = refusal_if_too_large(job.recipe.largest_variant, read_as)
        if refused:
            return refused
    return read_as(variant)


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


def compose(variant: Variant, atlas: PackedAtlas) -> list[list[BandContent]]:
    """The bands of each page."""
    settings = variant.settings
    options = ComposeOptions(settings.padding, settings.alpha, turns_anticlockwise(settings))
    return [compose_page(page, options) for page in atlas.pages]


def editions_of(job: Job, variant: Variant) -> list[EditionPaths]:
    """The paths of a variant in each of its image types."""
    return [paths for paths in output_paths(job.recipe).editions if paths.variant == variant.name]


def encode(
    variant: Variant,
    atlas: PackedAtlas,
    bands: list[list[BandContent]],
    paths: EditionPaths,
    art: Art,
    tools: Tools,
) -> Encoded:
    settings = {key: getattr(variant.settings, key) for key in ENCODERS[paths.image].options}
    files = (paths.page(page.number) for page in atlas.pages)
    pages = [PageToEncode(b, file.plain, file.final) for b, file in zip(bands, files, strict=True)]
    options, (cache, workers, outputs) = EncodeOptions(paths.image, settings), tools
    return encode_pages(pages, options, art.load_pictures, outputs.content, cache, workers)


def export(
    variant: Variant, atlas: PackedAtlas, files: list[Output], paths: EditionPaths
) -> Edition:
    pages = (page._replace(image=file.path) for page, file in zip(atlas.pages, files, strict=True))
    atlas = atlas._replace(pages=tuple(pages))
    formats = [c for c in variant.settings.formats if not exporter(c.name).is_common]
    return Edition(atlas, paths.image, files, list(_descriptors(atlas, formats, paths)))


def collect(
    job: Job,
    sources: Sequence[Source],
    editions: list[Edition],
    lock_lines: list[str],
    warnings: list[Problem],
    tools: Tools,
) -> BakedFiles:
    """All the atlas's files, with the descriptors that it has only once."""
    settings, first = job.recipe.settings, editions[0].atlas
    common = [choice for choice in settings.formats if exporter(choice.name).is_common]
    descriptors = [file for edition in editions for file in edition.descriptors]
    descriptors += _descriptors(first, common, output_paths(job.recipe).common)
    files = [*(page for edition in editions for page in edition.pages), *descriptors]
    fail_on(_shared_paths(job, files))
    cache, _, outputs = tools
    for file in descriptors:
        if outputs.content(file.path) != file.digest or not cache.holds_file(file.digest):
            cache.put_file(file.digest, [file.data or b""])

    places = {(sprite.page, sprite.covered) for sprite in first.sprites}
    stats = AtlasStats(
        page_sizes=[[page.width, page.height] for page in first.pages],
        sprite_area=sum(rect.width * rect.height for _, rect in places),
        bands=sum(len(range(0, p.height, BAND_ROWS)) for e in editions for p in e.atlas.pages),
        overruns=list(overruns(job, editions)),
    )
    lock = layout_lock.render(lock_lines) if settings.stable else None
    return BakedFiles(files, stats, without_paths(warnings, job, sources), lock)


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
