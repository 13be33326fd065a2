"""A request to decode one source and its maps: its cache key, and the work that it stands for.

Decoding is cached. It receives a source's bytes and its `ReadOptions`, which are its whole key.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from packrat_tasks.base.errors import BadArtError, FileChangedError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.keys import digest, step_key
from packrat_tasks.model.art import Source
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.extras import extras_key
from packrat_tasks.sources.decode.types import SOURCE_TYPES, is_svg
from packrat_tasks.sources.find.discovery import without_nine_patch_suffix
from packrat_tasks.sources.find.files import read_source
from packrat_tasks.sources.read.decoding import Decoded, decode
from packrat_tasks.sources.read.map_files import MapFiles
from packrat_tasks.sources.read.options import ReadOptions
from packrat_tasks.sources.read.page_fit import NO_LIMIT, SpriteLimit

# Scaling and trimming use NumPy and Pillow, whichever decoder reads the file.
_LIBRARIES = tuple(sorted({"numpy", "pillow"}.union(*(row.libraries for row in SOURCE_TYPES))))


class Request(NamedTuple):
    source: Source
    options: ReadOptions
    limit: SpriteLimit  # It can refuse a source early, but changes no result.
    map_files: MapFiles = ()

    def key(self, uses_layers: bool) -> str:
        uses_layers |= bool(self.map_files)  # A map's file may have tags.
        content = content_of(self.source, self.map_files)
        if self.options.named_as_nine_patch:
            content += "".join(f" {_is_patch(file):d}" for file in self.map_files if file)
        if uses_layers:
            content += extras_key(file.path for file in (self.source, *self.map_files) if file)
        return f"{_key(self.options, uses_layers)}/{content}"

    def with_options(self, **changes: Any) -> "Request":
        return self._replace(options=self.options._replace(**changes))


@cache
def _key(options: ReadOptions, uses_layers: bool) -> str:
    """A type without layers ignores the selection, so changing that decodes none of its files."""
    used = options if uses_layers else options._replace(selection=Selection())
    return step_key("read", _LIBRARIES, uses_layers, used)


def content_of(source: Source, map_files: MapFiles) -> str:
    return source.digest + "".join([f" {file and file.digest}" for file in map_files])


def _is_patch(map_file: Source) -> bool:
    return without_nine_patch_suffix(map_file.name) != map_file.name


def problem_of(request: Request, error: BadArtError) -> Problem:
    number = getattr(error, "number", None)  # of a `BadMapError`
    file = request.map_files[number] if request.map_files and number is not None else None
    return error.problem((file or request.source).path)


def decode_request(root: str, fonts: tuple[str, ...], request: Request) -> Decoded | BadArtError:
    source, options, limit, map_files = request
    try:
        decoded = _decode_file(root, fonts, source, limit, options)
        if not options.maps:
            return decoded
        from packrat_tasks.sources.read.maps import with_maps

        def decoder(file: Source) -> Callable[[ReadOptions], Decoded]:
            is_patch = options.named_as_nine_patch and _is_patch(file)
            return lambda given: _decode_file(
                root, fonts, file, NO_LIMIT, given._replace(named_as_nine_patch=is_patch)
            )

        files = [file and decoder(file) for file in map_files or [None] * len(options.maps)]
        return with_maps(decoded, options, decoder(source), files)
    except BadArtError as error:
        return error


def _decode_file(
    root: str, fonts: tuple[str, ...], source: Source, limit: SpriteLimit, options: ReadOptions
) -> Decoded:
    try:
        data = read_source(joined(root, source.path))
    except OSError as error:
        raise FileChangedError(source.path) from error
    if is_svg(source.path):
        from packrat_tasks.sources.read.svg_files import decode_svg

        return decode_svg(root, fonts, source, data, options, limit)
    # A result is cached under the hash that the scan found, so it must be of those bytes.
    if digest(data) != source.digest:
        raise FileChangedError(source.path)
    return decode(data, options, limit)
