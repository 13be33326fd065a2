"""The read step: what each source holds, and later the pixels of those pictures that are needed.

Decoding is cached. It receives a source's bytes and its `ReadOptions`, which are its whole key.
"""

import json
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from packrat_tasks.base.errors import BadArtError, PackratError, Problem, StaleScanError
from packrat_tasks.base.names import joined
from packrat_tasks.base.raster import Pixels
from packrat_tasks.cache.keys import digest, step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Source, SourceInfo
from packrat_tasks.model.geometry import union
from packrat_tasks.model.settings import Job, SpriteSettings, Variant
from packrat_tasks.model.tags import Selection
from packrat_tasks.model.work import Work
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.pages.encoding import LoadPictures
from packrat_tasks.parallel.workers import Workers
from packrat_tasks.sources.decode.types import SOURCE_TYPES
from packrat_tasks.sources.find.discovery import nine_patch_names
from packrat_tasks.sources.find.files import read_source
from packrat_tasks.sources.frames.sequences import find_sequences
from packrat_tasks.sources.read.decoding import Decoded, decode, revive
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.page_fit import Room, room_of
from packrat_tasks.sources.read.pictures import Pictures
from packrat_tasks.sources.read.trimming import Trimming, is_blank
from packrat_tasks.sources.rules.misspelt import misspelt_names
from packrat_tasks.sources.rules.sprite_settings import (
    SpriteSettingsByName,
    file_of,
    idle_layer_rules,
)

_TYPES = {source_type.name: source_type for source_type in SOURCE_TYPES}
_BY_EXTENSION = {extension: t.name for t in SOURCE_TYPES for extension in t.extensions}


class Art(NamedTuple):
    infos: dict[Source, SourceInfo]  # of the sources that could be read
    load_pictures: LoadPictures
    problems: list[Problem]
    work: Work


class ReadOptions(NamedTuple):
    trimming: Trimming
    selection: Selection


class _Request(NamedTuple):
    source: Source
    options: ReadOptions
    room: Room  # It can refuse a source early, but changes no result.

    @property
    def key(self) -> str:
        """By the type that the file's name suggests, since its bytes have not been read."""
        named = _BY_EXTENSION.get(self.source.path.rpartition(".")[2].lower(), "PNG")
        return f"{_key(self.options, named)}/{self.source.digest}"

    def but(self, **changes: Any) -> "_Request":
        trimming, selection = self.options
        return self._replace(options=ReadOptions(trimming._replace(**changes), selection))


def read_art(
    job: Job, variant: Variant, sources: Sequence[Source], cache: Cache, workers: Workers
) -> Art:
    """What does not fit a page in the atlas's largest variant is refused at once."""
    reader = _Reader(job, variant, cache, workers)
    try:
        infos, problems = reader.read(sources), reader.problems
    except PackratError as error:  # The atlas is over a limit.
        infos, problems = {}, list(error.problems)
    work = Work(frozenset(reader.decoded), warnings=tuple(dict.fromkeys(reader.warnings)))
    return Art(infos, reader.load_pictures, problems, work)


class _Reader:
    def __init__(self, job: Job, variant: Variant, cache: Cache, workers: Workers) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.decoded: set[str] = set()
        self._job, self._variant, self._cache, self._workers = job, variant, cache, workers
        self._pictures = Pictures(cache)
        self._origins: dict[str, _Request] = {}  # by picture

    def read(self, sources: Sequence[Source]) -> dict[Source, SourceInfo]:
        job, variant = self._job, self._variant
        by_name = SpriteSettingsByName(variant.settings)
        options_for = cache(partial(_options, variant, room_of(job.recipe.largest_variant)))
        marked = nine_patch_names([source.name for source in sources])
        requests = {
            source: _Request(
                source, *options_for(by_name.of_file(source.name), source.name in marked)
            )
            for source in sources
        }
        found = ((source, info) for _, source, info in self._read(requests.values()))
        infos = dict(within_totals(variant, by_name, found))
        again = _sequences_in_one_box(variant, requests, infos)
        if variant.settings.sprite:
            again |= _by_own_rules(by_name, requests, infos)
        if not self.problems:  # or else a name may be in a file that could not be read
            self.problems += misspelt_names(by_name, infos)
            if variant.settings.sprite:
                self.problems += idle_layer_rules(job, sources, infos)
        for request, source, info in self._read(dict.fromkeys(again.values())):
            if again.get(source) == request:
                infos[source] = info
        return dict(within_totals(variant, by_name, infos.items())) if again else infos

    def load_pictures(self, wanted: Collection[str]) -> tuple[dict[str, Pixels], set[str]]:
        found = self._pictures.find(wanted)
        origins = {self._origins[picture] for picture in wanted if picture not in found}
        requests = sorted(origins, key=lambda request: request.source)
        for request, result in zip(requests, self._decode_all("decoding", requests), strict=True):
            if isinstance(result, BadArtError):
                raise PackratError([result.problem(request.source.path)])
            found |= {key: pixels for key, pixels in result.pictures.items() if key in wanted}
        return found, {request.source.path for request in requests}

    def _read(
        self, requests: Collection[_Request]
    ) -> Iterator[tuple[_Request, Source, SourceInfo]]:
        """In the order asked for, and decoding only a little ahead."""
        cached = self._cached(requests)
        results = self._decode_all("reading", [r for r in requests if r not in cached])
        with closing(results):
            for request in requests:
                source = request.source
                for info in cached.get(request) or self._keep(request, next(results)):
                    self.warnings += (Problem(source.path, *warning) for warning in info.warnings)
                    for cut in info.cuts:
                        self._origins.setdefault(cut.picture, request)
                    layer = info.layer
                    part = source._replace(name=f"{source.name}/{layer}") if layer else source
                    yield request, part, info

    def _keep(self, request: _Request, result: Decoded | BadArtError) -> list[SourceInfo]:
        self.decoded.add(request.source.path)
        if isinstance(result, BadArtError):
            self.problems.append(result.problem(request.source.path))
            return []
        entry = (result.type, _key(request.options, result.type), result.infos)
        self._cache.put_json(request.key, entry)
        self._pictures.keep(result.pictures)
        return result.infos

    def _cached(self, requests: Collection[_Request]) -> dict[_Request, list[SourceInfo]]:
        """A file may be of another type than its name says, so an entry holds its true key."""
        keys = {request: request.key for request in requests}
        values, found = self._cache.get_many(keys.values()), {}
        for request, key in keys.items():
            if key in values:
                source_type, true_key, infos = json.loads(values[key])
                if true_key == _key(request.options, source_type):
                    found[request] = [revive(fields) for fields in infos]
        return found

    def _decode_all(
        self, stage: str, requests: Sequence[_Request]
    ) -> Generator[Decoded | BadArtError, None, None]:
        work = partial(_decode, self._job.workspace.root)
        for result in self._workers.map(stage, work, requests, "measured"):
            if isinstance(result, Decoded) and (
                len(result.pictures) > 1 or _TYPES[result.type].uses_layers
            ):
                self._pictures.store(result.pictures)
            yield result


def _options(
    variant: Variant, room: Room, sprite: SpriteSettings, marked: bool
) -> tuple[ReadOptions, Room]:
    """Only what matters to this source, so that a change to the rest decodes nothing."""
    settings = variant.settings
    hidden, opaque = (
        settings.alpha == "keep",
        not all(ENCODERS[i].has_alpha for i in settings.image),
    )
    trimming = Trimming(sprite.trim, settings.alpha_threshold, hidden, sprite.grid, marked)
    trimming = trimming._replace(must_be_opaque=opaque)
    if variant.factor != 1:
        trimming = trimming._replace(
            factor=variant.factor, scale_filter=settings.scale_filter, borders=sprite.nine_slice
        )
    selection = Selection(*(getattr(sprite, field) for field in Selection._fields))
    room = room._replace(extrude=sprite.extrusion, may_turn=sprite.rotate)
    return ReadOptions(trimming, selection), room


@cache
def _key(options: ReadOptions, type_name: str) -> str:
    """A type without layers ignores the selection, so changing that decodes none of its files."""
    source_type = _TYPES[type_name]
    used = options if source_type.uses_layers else options._replace(selection=Selection())
    return step_key("read", ("numpy", "pillow", *source_type.libraries), used)


def _decode(root: str, request: _Request) -> Decoded | BadArtError:
    source = request.source
    try:
        data = read_source(joined(root, source.path))
    except OSError as error:
        raise StaleScanError(source.path) from error
    # A result is cached under the hash that the scan found, so it must be of those bytes.
    if digest(data) != source.digest:
        raise StaleScanError(source.path)
    try:
        return decode(data, *request.options, request.room)
    except BadArtError as error:
        return error


# Some sources are read again, with options that only the first reading could tell.


def _sequences_in_one_box(
    variant: Variant, requests: Mapping[Source, _Request], infos: Mapping[Source, SourceInfo]
) -> dict[Source, _Request]:
    """Numbered stills are one animation, so they share a box as one file's frames do."""
    sharing = {source for source, r in requests.items() if r.options.trimming.trim == "shared"}
    settings, again = variant.settings, {}
    numbering = (variant.atlas, settings.numbered, settings.keep_extension)
    for sequence in find_sequences(infos, *numbering).values() if sharing else ():
        members = {member.source: infos[member.source] for member in sequence}
        boxes = [info.cuts[0].box for info in members.values() if not is_blank(info.cuts[0])]
        if boxes and len({(info.width, info.height) for info in members.values()}) == 1:
            box = union(boxes)
            for source, info in members.items():
                if source in sharing and info.cuts[0].box != box:
                    again[source] = requests[source].but(trim=box)
    return again


def _by_own_rules(
    by_name: SpriteSettingsByName,
    requests: Mapping[Source, _Request],
    infos: Mapping[Source, SourceInfo],
) -> dict[Source, _Request]:
    """Split layers and nine-patches that have rules of their own."""
    again = {}
    for source, info in infos.items():
        if info.layer or info.patch:
            file = requests[file_of(source, info) if info.layer else source]
            own = by_name.of(source, info)
            request = file.but(trim=own.trim, grid=own.grid) if info.layer else file
            if file.options.trimming.factor != 1:
                request = request.but(borders=own.nine_slice)
            if request != file:
                again[source] = request
    return again
