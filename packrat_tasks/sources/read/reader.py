"""The read step: what each source holds, and later the pixels of those pictures that are needed."""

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
from packrat_tasks.model.settings import Job, Settings
from packrat_tasks.model.tags import Selection
from packrat_tasks.parallel.workers import Workers
from packrat_tasks.sources.find.discovery import nine_patch_names
from packrat_tasks.sources.find.files import read_source
from packrat_tasks.sources.frames.sequences import find_runs
from packrat_tasks.sources.read.decoding import Decoded, decode, revive
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.page_fit import Room, room_of
from packrat_tasks.sources.read.pictures import Pictures
from packrat_tasks.sources.read.trimming import Trimming, is_blank
from packrat_tasks.sources.rules.misspelt import misspelt_names
from packrat_tasks.sources.rules.sprite_settings import (
    SpriteSettings,
    SpriteSettingsByName,
    file_of,
    idle_layer_rules,
)


class _Request(NamedTuple):
    source: Source
    how: Trimming
    selection: Selection
    room: Room

    def key(self, is_aseprite: bool) -> str:
        """A selection is no part of an image's key, so changing it decodes no image."""
        return f"{_key(self.how, self.selection if is_aseprite else None)}/{self.source.digest}"

    def but(self, **changes: Any) -> "_Request":
        return self._replace(how=self.how._replace(**changes))


class Reader:
    """Adds the path of each file that it decodes to `decoded`.

    It refuses at once what does not fit in `largest`, the settings of the atlas's largest variant.
    """

    def __init__(
        self, job: Job, cache: Cache, workers: Workers, decoded: set[str], largest: Settings
    ) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self._job, self._cache, self._workers, self._decoded = job, cache, workers, decoded
        self._pictures, self._room = Pictures(cache), room_of(largest)
        self._origins: dict[str, _Request] = {}

    def read(self, sources: Sequence[Source]) -> dict[Source, SourceInfo]:
        """The readings of the sound sources. What is wrong with the others goes to `problems`."""
        settings = self._job.recipe.settings
        treatments, ways = (
            SpriteSettingsByName(settings),
            cache(partial(_ways, settings, self._room)),
        )
        marked = nine_patch_names([source.name for source in sources])
        requests = {
            source: _Request(source, *ways(treatments.of_file(source.name), source.name in marked))
            for source in sources
        }
        found = ((source, info) for _, source, info in self._read(requests.values()))
        infos = dict(within_totals(self._job, treatments, found))
        again = self._runs_in_one_box(requests, infos)
        if settings.sprite:
            again |= _by_own_rules(treatments, requests, infos)
        if not self.problems:  # or else a name may be in a file that could not be read
            self.problems += misspelt_names(treatments, infos)
            if settings.sprite:
                self.problems += idle_layer_rules(self._job, sources, infos)
        for request, source, info in self._read(dict.fromkeys(again.values())):
            if again.get(source) == request:
                infos[source] = info
        self.warnings = list(dict.fromkeys(self.warnings))
        return dict(within_totals(self._job, treatments, infos.items())) if again else infos

    def pictures(self, wanted: Collection[str]) -> Mapping[str, Pixels]:
        """The pixels of pictures that `read` has met."""
        found = self._pictures.find(wanted)
        origins = {self._origins[picture] for picture in wanted if picture not in found}
        requests = sorted(origins, key=lambda request: request.source)
        for request, result in self._decode_all("decoding", requests):
            if isinstance(result, BadArtError):
                raise PackratError([result.problem(request.source.path)])
            found |= {key: pixels for key, pixels in result.pictures.items() if key in wanted}
        return found

    def _runs_in_one_box(
        self, requests: Mapping[Source, _Request], infos: Mapping[Source, SourceInfo]
    ) -> dict[Source, _Request]:
        """A numbered run is one animation, so its files share a box as one file's frames do."""
        sharing = {source for source, request in requests.items() if request.how.trim == "shared"}
        again = {}
        for run in find_runs(self._job.recipe, infos).values() if sharing else ():
            members = {member.source: infos[member.source] for member in run}
            boxes = [r.cuts[0].box for r in members.values() if not is_blank(r.cuts[0])]
            if boxes and len({(r.width, r.height) for r in members.values()}) == 1:
                box = union(boxes)
                for source, info in members.items():
                    if source in sharing and info.cuts[0].box != box:
                        again[source] = requests[source].but(trim=box)
        return again

    def _read(
        self, requests: Collection[_Request]
    ) -> Iterator[tuple[_Request, Source, SourceInfo]]:
        for request, result in self._results(requests):
            source = request.source
            if isinstance(result, BadArtError):
                self.problems.append(result.problem(source.path))
                continue
            for info in result:
                self.warnings += (Problem(source.path, *warning) for warning in info.warnings)
                for cut in info.cuts:
                    self._origins.setdefault(cut.picture, request)
                layer = info.layer
                part = source._replace(name=f"{source.name}/{layer}") if layer else source
                yield request, part, info

    def _results(
        self, requests: Collection[_Request]
    ) -> Iterator[tuple[_Request, list[SourceInfo] | BadArtError]]:
        """In the order asked for, whichever are cached, and decoding only a little ahead."""
        cached = self._cached(requests)
        decoded = self._decode_all("reading", [r for r in requests if r not in cached])
        with closing(decoded):
            for request in requests:
                if request in cached:
                    yield request, cached[request]
                    continue
                _, result = next(decoded)
                if isinstance(result, Decoded):
                    self._cache.put_json(request.key(result.is_aseprite), result.infos)
                    self._pictures.keep(result.pictures)
                yield request, result.infos if isinstance(result, Decoded) else result

    def _cached(self, requests: Collection[_Request]) -> dict[_Request, list[SourceInfo]]:
        found: dict[_Request, list[SourceInfo]] = {}
        for is_aseprite in (False, True):
            keys = {r: r.key(is_aseprite) for r in requests if r not in found}
            values = self._cache.get_many(keys.values())
            for request, key in keys.items():
                if key in values:
                    found[request] = [revive(fields) for fields in json.loads(values[key])]
        return found

    def _decode_all(
        self, stage: str, requests: Sequence[_Request]
    ) -> Generator[tuple[_Request, Decoded | BadArtError], None, None]:
        root = self._job.workspace.root
        results = self._workers.map(stage, partial(_decode, root), requests, "measured")
        for request, result in zip(requests, results, strict=True):
            self._decoded.add(request.source.path)
            if isinstance(result, Decoded) and (result.is_aseprite or len(result.pictures) > 1):
                self._pictures.store(result.pictures)
            yield request, result


def _ways(
    settings: Settings, room: Room, treatment: SpriteSettings, marked: bool
) -> tuple[Trimming, Selection, Room]:
    """All of a treatment that reading depends on, so that a change to the rest decodes nothing."""
    hidden = settings.alpha == "keep"
    how = Trimming(treatment.trim, settings.alpha_threshold, hidden, treatment.grid, marked)
    how = how._replace(must_be_opaque="jpeg" in settings.image)
    if settings.factor != 1:
        how = how._replace(factor=settings.factor, scale_filter=settings.scale_filter)
        how = how._replace(borders=treatment.nine_slice)
    selection = Selection(*(getattr(treatment, field) for field in Selection._fields))
    return how, selection, room._replace(extrude=treatment.extrusion, may_turn=treatment.rotate)


def _by_own_rules(
    treatments: SpriteSettingsByName,
    requests: Mapping[Source, _Request],
    infos: Mapping[Source, SourceInfo],
) -> dict[Source, _Request]:
    """Split layers and nine-patches with rules of their own. Only reading told their names."""
    again = {}
    for source, info in infos.items():
        if info.layer or info.patch:
            file = requests[file_of(source, info) if info.layer else source]
            own = treatments.of(source, info)
            request = file.but(trim=own.trim, grid=own.grid) if info.layer else file
            if file.how.factor != 1:
                request = request.but(borders=own.nine_slice)
            if request != file:
                again[source] = request
    return again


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
        return decode(data, request.how, request.selection, request.room)
    except BadArtError as error:
        return error


@cache
def _key(how: Trimming, selection: Selection | None) -> str:
    return step_key("read", how, selection)
