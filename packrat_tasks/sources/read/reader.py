"""The read step: a description of each source, and later the pixels that the pages need."""

import json
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.raster import Pixels
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Source, Sources
from packrat_tasks.model.geometry import Mesh
from packrat_tasks.model.maps import JOINER
from packrat_tasks.model.settings import Job, SpriteSettings, Variant
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.work import Work
from packrat_tasks.parallel.workers import Mode, Workers
from packrat_tasks.sources.decode.types import is_svg
from packrat_tasks.sources.find.discovery import nine_patch_names, without_nine_patch_suffix
from packrat_tasks.sources.read.decoding import Decoded
from packrat_tasks.sources.read.limits import within_totals
from packrat_tasks.sources.read.map_files import split_off_maps
from packrat_tasks.sources.read.options import ReadOptions, read_options
from packrat_tasks.sources.read.page_fit import SpriteLimit, sprite_limit
from packrat_tasks.sources.read.pictures import Pictures
from packrat_tasks.sources.read.request import Request, content_of, decode_request, problem_of
from packrat_tasks.sources.read.rereads import rereads_for_own_rules, rereads_for_shared_boxes
from packrat_tasks.sources.rules.matching import Matcher, own_rules
from packrat_tasks.sources.rules.misspelt import misspelt_names
from packrat_tasks.sources.rules.sprite_settings import (
    SpriteSettingsByName,
    unused_layer_rules,
)
from packrat_tasks.sources.rules.unreached import unreached_frames

if TYPE_CHECKING:
    from packrat_tasks.meshes.masks import Mask

_FILES_PER_DRAWING = 10  # One SVG takes about as long as this many images.


class Art(NamedTuple):
    infos: dict[Source, SourceInfo]  # of the sources that could be read
    problems: list[Problem]
    work: Work
    meshes: Mapping[tuple[str, int], Mesh] = {}  # by a mask's hash and the most corners


class Reader:
    """Reads the sources of one variant. None is decoded twice to describe it."""

    def __init__(
        self, job: Job, variant: Variant, sources: Sources, cache: Cache, workers: Workers
    ) -> None:
        self.all_sources, self.title = sources, variant.atlas + variant.name
        self.sources, self._map_files = split_off_maps(sources, variant.settings)
        self.contents = self.sources.digests  # a hash of all the files that each is read from
        if self._map_files:
            self.contents = [content_of(*pair) for pair in self._map_files.items()]
        self.decoded: set[str] = set()
        self.has_reread = False  # whether some source's pictures depend on more than its own bytes
        self._job, self._variant, self._cache, self._workers = job, variant, cache, workers
        self._by_name = SpriteSettingsByName(variant.settings)
        self._patches = nine_patch_names(sources.names, variant.settings.sprite)
        self._options: dict[tuple[SpriteSettings, bool], tuple[ReadOptions, SpriteLimit]] = {}
        self._results: dict[Request, list[SourceInfo]] = {}
        self._errors: dict[Request, Problem] = {}
        self._first_reads: dict[Source, list[SourceInfo]] = {}
        self._pictures = Pictures(cache)
        self._masks: dict[str, Mask] = {}  # of the sources that it has decoded
        self._origins: dict[str, Request] = {}  # the request that gives each picture

    def read(self) -> Art:
        """Describe all the sources. One too large for a page in any variant is refused at once."""
        problems: list[Problem] = []
        warnings: list[Problem] = []
        try:
            infos = self._read_all(problems, warnings)
        except PackratError as error:  # The atlas is over a limit.
            infos, problems = {}, list(error.problems)
        work = Work(frozenset(self.decoded), warnings=tuple(dict.fromkeys(warnings)))
        return Art(infos, problems, work)

    def learn_from(self, other: "Reader") -> None:
        """Take over what another reader has found, which is quicker than the cache."""
        self._results |= other._results

    def read_alone(self, sources: Sequence[Source]) -> list[list[SourceInfo]] | None:
        """Each source's parts as they are before any is read twice, or None if one is bad."""
        problems: list[Problem] = []
        requests = {s: self._request(s) for s in sources if s not in self._first_reads}
        try:
            self._read_first(requests, problems, [])
        except PackratError:
            return None
        return None if problems else [self._first_reads[source] for source in sources]

    def load_pictures(
        self, owners: Mapping[str, int], wanted: Collection[str]
    ) -> tuple[dict[str, Pixels], set[str]]:
        """`owners` has the number of a source for each picture that this reader has not met."""
        found = self._pictures.find(wanted)
        missing = (picture for picture in wanted if picture not in found)
        origins = {self._origins.get(p) or self._request(self.sources[owners[p]]) for p in missing}
        requests = sorted(origins, key=lambda request: request.source)
        for request, result in zip(requests, self._decode_all("decoding", requests), strict=True):
            if isinstance(result, BadArtError):
                raise PackratError([problem_of(request, result)])
            found |= {key: pixels for key, pixels in result.pictures.items() if key in wanted}
        return found, {request.source.path for request in requests}

    def take_masks(self, pictures: Mapping[str, str]) -> dict[str, "Mask"]:
        """The masks with these hashes, each given with a picture that has it. Others are let go."""
        from packrat_tasks.meshes.masks import mask_of

        masks, self._masks = self._masks, {}
        origins: dict[Request, dict[str, str]] = {}
        for mask, picture in pictures.items():
            if mask not in masks:
                origins.setdefault(self._origins[picture], {})[mask] = picture
        results = self._decode_all("decoding", list(origins))
        for (request, wanted), result in zip(origins.items(), results, strict=True):
            if isinstance(result, BadArtError):
                raise PackratError([problem_of(request, result)])
            self.decoded.add(request.source.path)
            self._pictures.keep(result.pictures, len(self.decoded) / len(self.sources))
            for mask, picture in wanted.items():
                masks[mask] = mask_of(result.pictures[picture], request.options.alpha_threshold)
        return masks

    def _request(self, source: Source) -> Request:
        own, is_patch = kind = self._by_name.of_file(source.name), source.name in self._patches
        if not (options := self._options.get(kind)):
            largest = self._job.recipe.largest_variant
            is_alike = not any(variant.changes for variant in largest.settings.variants)
            limiting = largest if is_alike else self._variant
            limit = sprite_limit(limiting)._replace(factor=limiting.scale / own.source_scale)
            limit = limit._replace(extrude=own.extrusion, may_turn=own.rotate)
            options = self._options[kind] = read_options(self._variant, own, is_patch), limit
        return Request(source, *options, self._map_files.get(source, ()))

    def _read_all(
        self, problems: list[Problem], warnings: list[Problem]
    ) -> dict[Source, SourceInfo]:
        variant, by_name = self._variant, self._by_name
        requests = {source: self._request(source) for source in self.sources}
        infos = self._read_first(requests, problems, warnings)
        rereads = rereads_for_shared_boxes(variant, by_name, requests, infos)
        if variant.settings.sprite:
            rereads |= rereads_for_own_rules(variant, by_name, requests, infos)
        if not problems:  # Otherwise a name may be in a file that could not be read.
            problems += misspelt_names(by_name, infos)
            warnings += self._unused_maps(infos) if variant.settings.maps and infos else ()
            if variant.settings.sprite:
                problems += unused_layer_rules(self._job, self.sources.names, infos)
                problems += self._rules_for_maps() if self._map_files else ()
        self.has_reread = bool(rereads)
        for request, parts in self._read(dict.fromkeys(rereads.values()), problems, warnings):
            for source, info in _named_parts(request.source, parts):
                if rereads.get(source) == request:
                    infos[source] = info
        if by_name.has_choices and not problems:
            problems += unreached_frames(self._job, by_name, infos)
        return dict(within_totals(variant, by_name, infos.items())) if rereads else infos

    def _rules_for_maps(self) -> Iterator[Problem]:
        """A map follows its sprite's rules, so one of its own would be ignored."""
        config, rules = self._job.workspace.config, own_rules(self._job.recipe)
        matcher, numbers = Matcher(rule.match for rule in rules), range(len(rules))
        idle = matcher.unmatched(numbers, self.sources.names)
        idle = matcher.unmatched(idle, map(without_nine_patch_suffix, self.sources.names))
        for number in sorted(idle - matcher.unmatched(idle, self.all_sources.names)):
            rule = rules[number]
            cause = f"the rule for {', '.join(rule.match)} in `{rule.where}` matches only maps"
            yield Problem(config, cause, "Remove it, as a map follows its sprite's rules")

    def _unused_maps(self, infos: Mapping[Source, SourceInfo]) -> Iterator[Problem]:
        from packrat_tasks.sources.read.maps import has_layer

        for number, choice in enumerate(self._variant.settings.maps):
            has_file = any(files[number] for files in self._map_files.values())
            if not (has_file or any(has_layer(info, choice.layer) for info in infos.values())):
                cause = (
                    f"no sprite of `{self._variant.atlas}` has a {choice.name} map, so all are flat"
                )
                fix = f"Check `{choice.pattern or choice.layer}` in `maps`"
                yield Problem(self._job.workspace.config, cause, fix)

    def _read_first(
        self, requests: Mapping[Source, Request], problems: list[Problem], warnings: list[Problem]
    ) -> dict[Source, SourceInfo]:
        def found() -> Iterator[tuple[Source, SourceInfo]]:
            for request, parts in self._read(requests.values(), problems, warnings):
                self._first_reads[request.source] = parts
                yield from _named_parts(request.source, parts)

        return dict(within_totals(self._variant, self._by_name, found()))

    def _read(
        self, requests: Collection[Request], problems: list[Problem], warnings: list[Problem]
    ) -> Iterator[tuple[Request, list[SourceInfo]]]:
        """Yield the parts of each good source in order, decoding only a little ahead."""
        known, errors = self._results, self._errors
        new = [r for r in requests if r not in known and r not in errors]
        known |= self._cached(new)
        results = self._decode_all("reading", [r for r in new if r not in known])
        with closing(results):
            for request in requests:
                if (parts := known.get(request)) is None and request not in errors:
                    parts = self._keep(request, next(results))
                if parts is None:
                    problems.append(errors[request])
                    continue
                for info in parts:
                    warnings += (Problem(request.source.path, *w) for w in info.warnings)
                    for frame in info.frames:
                        for picture in frame.picture.split(JOINER):
                            self._origins.setdefault(picture, request)
                yield request, parts

    def _keep(self, request: Request, result: Decoded | BadArtError) -> list[SourceInfo] | None:
        self.decoded.add(request.source.path)
        if isinstance(result, BadArtError):
            self._errors[request] = problem_of(request, result)
            return None
        self._cache.put_json(request.key(result.uses_layers), result.infos)
        self._pictures.keep(result.pictures, len(self.decoded) / len(self.sources))
        self._masks.update(result.masks)
        self._results[request] = result.infos
        return result.infos

    def _cached(self, requests: Collection[Request]) -> dict[Request, list[SourceInfo]]:
        """A file's type is not known until it is read, so both of its possible keys are tried."""
        found: dict[Request, list[SourceInfo]] = {}
        for uses_layers in (False, True):
            keys = {r: r.key(uses_layers) for r in requests if r not in found}
            values = self._cache.get_many(keys.values())
            for request, key in keys.items():
                if key in values:
                    found[request] = list(map(SourceInfo.from_json, json.loads(values[key])))
        return found

    def _decode_all(
        self, stage: str, requests: Sequence[Request]
    ) -> Generator[Decoded | BadArtError, None, None]:
        work = partial(decode_request, self._job.workspace.root, self._variant.settings.fonts)
        drawings = {request for request in requests if is_svg(request.source.path)}
        mode: Mode = "measured"
        if len(drawings) * _FILES_PER_DRAWING > len(requests):
            mode = "locked"  # resvg holds the interpreter lock.
        results = self._workers.map(stage, work, requests, mode)
        with closing(results):
            for request, result in zip(requests, results, strict=True):
                if isinstance(result, Decoded) and (
                    len(result.pictures) > 1 or result.uses_layers or request in drawings
                ):
                    self._pictures.store(result.pictures)
                yield result


def _named_parts(source: Source, parts: list[SourceInfo]) -> list[tuple[Source, SourceInfo]]:
    return [
        (source._replace(name=f"{source.name}/{p.layer}") if p.layer else source, p) for p in parts
    ]
