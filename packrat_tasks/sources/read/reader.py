"""The read step: a description of each source, and later the pixels that the pages need.

Decoding is cached. It receives a source's bytes and its `ReadOptions`, which are its whole key.
"""

import json
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from packrat_tasks.base.errors import BadArtError, FileChangedError, PackratError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.base.raster import Pixels
from packrat_tasks.cache.keys import digest, step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Source
from packrat_tasks.model.geometry import union
from packrat_tasks.model.settings import Job, SpriteSettings, Variant
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Selection
from packrat_tasks.model.work import Work
from packrat_tasks.pages.encoding import LoadPictures
from packrat_tasks.parallel.workers import Workers
from packrat_tasks.sources.decode.types import SOURCE_TYPES
from packrat_tasks.sources.find.discovery import nine_patch_names
from packrat_tasks.sources.find.files import read_source
from packrat_tasks.sources.frames.sequences import find_sequences
from packrat_tasks.sources.read.decoding import Decoded, decode
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.options import ReadOptions, read_options
from packrat_tasks.sources.read.page_fit import SpriteLimit, sprite_limit
from packrat_tasks.sources.read.pictures import Pictures
from packrat_tasks.sources.read.trimming import is_blank
from packrat_tasks.sources.rules.misspelt import misspelt_names
from packrat_tasks.sources.rules.sprite_settings import (
    SpriteSettingsByName,
    file_of,
    unused_layer_rules,
)

# Scaling and trimming use NumPy and Pillow, whichever decoder reads the file.
_LIBRARIES = tuple(sorted({"numpy", "pillow"}.union(*(row.libraries for row in SOURCE_TYPES))))


class Art(NamedTuple):
    infos: dict[Source, SourceInfo]  # of the sources that could be read
    load_pictures: LoadPictures
    problems: list[Problem]
    work: Work


class _Request(NamedTuple):
    source: Source
    options: ReadOptions
    limit: SpriteLimit  # It can refuse a source early, but changes no result.

    def key(self, uses_layers: bool) -> str:
        return f"{_key(self.options, uses_layers)}/{self.source.digest}"

    def with_options(self, **changes: Any) -> "_Request":
        return self._replace(options=self.options._replace(**changes))


def read_art(
    job: Job, variant: Variant, sources: Sequence[Source], cache: Cache, workers: Workers
) -> Art:
    """Read the sources. One that is too large for a page in any variant is refused at once."""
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
        self._origins: dict[str, _Request] = {}  # the request that gives each picture

    def read(self, sources: Sequence[Source]) -> dict[Source, SourceInfo]:
        job, variant = self._job, self._variant
        by_name = SpriteSettingsByName(variant.settings)
        limit = sprite_limit(job.recipe.largest_variant)

        @cache
        def options_for(own: SpriteSettings, is_patch: bool) -> tuple[ReadOptions, SpriteLimit]:
            own_limit = limit._replace(extrude=own.extrusion, may_turn=own.rotate)
            return read_options(variant, own, is_patch), own_limit

        patches = nine_patch_names([source.name for source in sources])
        requests = {
            s: _Request(s, *options_for(by_name.of_file(s.name), s.name in patches))
            for s in sources
        }
        found = ((source, info) for _, source, info in self._read(requests.values()))
        infos = dict(within_totals(variant, by_name, found))
        rereads = _rereads_for_shared_boxes(variant, requests, infos)
        if variant.settings.sprite:
            rereads |= _rereads_for_own_rules(by_name, requests, infos)
        if not self.problems:  # Otherwise a name may be in a file that could not be read.
            self.problems += misspelt_names(by_name, infos)
            if variant.settings.sprite:
                self.problems += unused_layer_rules(job, sources, infos)
        for request, source, info in self._read(dict.fromkeys(rereads.values())):
            if rereads.get(source) == request:
                infos[source] = info
        return dict(within_totals(variant, by_name, infos.items())) if rereads else infos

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
        """Yield each source's parts in order, decoding only a little ahead."""
        cached = self._cached(requests)
        results = self._decode_all("reading", [r for r in requests if r not in cached])
        with closing(results):
            for request in requests:
                source = request.source
                for info in cached.get(request) or self._keep(request, next(results)):
                    self.warnings += (Problem(source.path, *warning) for warning in info.warnings)
                    for frame in info.frames:
                        self._origins.setdefault(frame.picture, request)
                    layer = info.layer
                    part = source._replace(name=f"{source.name}/{layer}") if layer else source
                    yield request, part, info

    def _keep(self, request: _Request, result: Decoded | BadArtError) -> list[SourceInfo]:
        self.decoded.add(request.source.path)
        if isinstance(result, BadArtError):
            self.problems.append(result.problem(request.source.path))
            return []
        self._cache.put_json(request.key(result.uses_layers), result.infos)
        self._pictures.keep(result.pictures)
        return result.infos

    def _cached(self, requests: Collection[_Request]) -> dict[_Request, list[SourceInfo]]:
        """A file's type is not known until it is read, so both of its possible keys are tried."""
        found: dict[_Request, list[SourceInfo]] = {}
        for uses_layers in (False, True):
            keys = {r: r.key(uses_layers) for r in requests if r not in found}
            values = self._cache.get_many(keys.values())
            for request, key in keys.items():
                if key in values:
                    found[request] = list(map(SourceInfo.from_json, json.loads(values[key])))
        return found

    def _decode_all(
        self, stage: str, requests: Sequence[_Request]
    ) -> Generator[Decoded | BadArtError, None, None]:
        work = partial(_decode, self._job.workspace.root)
        for result in self._workers.map(stage, work, requests, "measured"):
            if isinstance(result, Decoded) and (len(result.pictures) > 1 or result.uses_layers):
                self._pictures.store(result.pictures)
            yield result


@cache
def _key(options: ReadOptions, uses_layers: bool) -> str:
    """A type without layers ignores the selection, so changing that decodes none of its files."""
    used = options if uses_layers else options._replace(selection=Selection())
    return step_key("read", _LIBRARIES, uses_layers, used)


def _decode(root: str, request: _Request) -> Decoded | BadArtError:
    source = request.source
    try:
        data = read_source(joined(root, source.path))
    except OSError as error:
        raise FileChangedError(source.path) from error
    # A result is cached under the hash that the scan found, so it must be of those bytes.
    if digest(data) != source.digest:
        raise FileChangedError(source.path)
    try:
        return decode(data, request.options, request.limit)
    except BadArtError as error:
        return error


# Some sources are read twice, as their options depend on what the first read finds.


def _rereads_for_shared_boxes(
    variant: Variant, requests: Mapping[Source, _Request], infos: Mapping[Source, SourceInfo]
) -> dict[Source, _Request]:
    """With `trim = "shared"`, a numbered sequence shares one box, as one file's frames do."""
    sharing = {source for source, r in requests.items() if r.options.trim == "shared"}
    settings, rereads = variant.settings, {}
    numbering = (variant.atlas, settings.numbered, settings.keep_extension)
    for sequence in find_sequences(infos, *numbering).values() if sharing else ():
        members = {member.source: infos[member.source] for member in sequence}
        boxes = [info.frames[0].box for info in members.values() if not is_blank(info.frames[0])]
        if boxes and len({(info.width, info.height) for info in members.values()}) == 1:
            box = union(boxes)
            for source, info in members.items():
                if source in sharing and info.frames[0].box != box:
                    rereads[source] = requests[source].with_options(trim=box)
    return rereads


def _rereads_for_own_rules(
    by_name: SpriteSettingsByName,
    requests: Mapping[Source, _Request],
    infos: Mapping[Source, SourceInfo],
) -> dict[Source, _Request]:
    """Rules can match a split layer or a nine-patch by a name that only reading reveals."""
    rereads = {}
    for source, info in infos.items():
        if info.layer or info.patch:
            file = requests[file_of(source, info) if info.layer else source]
            own = by_name.of(source, info)
            request = file.with_options(trim=own.trim, grid=own.grid) if info.layer else file
            if file.options.factor != 1:
                request = request.with_options(borders=own.nine_slice)
            if request != file:
                rereads[source] = request
    return rereads
