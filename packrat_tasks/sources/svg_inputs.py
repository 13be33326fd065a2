"""The linked pictures and fonts of SVG sources, whose hashes are part of the sources' own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from packrat_tasks.base.errors import BadArtError, FileChangedError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.cache.keys import digest, digest_of_texts
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.art import Source, Sources
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.decode.types import is_svg
from packrat_tasks.sources.find.files import read_source

_Needs = tuple[Sequence[str], bool]  # a file's links, and whether it has text
_NOTHING: _Needs = ((), False)


def with_inputs(
    job: Job, store: Cache, sources: Sources, changed: Collection[str], problems: list[Problem]
) -> tuple[Sources, set[str]]:
    """The sources with their inputs in their hashes, and the full paths of those inputs.

    What each file needs is remembered under its hash, so an unchanged one is not opened.
    """
    workspace, recipe = job
    root, fonts, records = workspace.root, recipe.settings.fonts, Records(store, workspace)
    hashes = FileHashes(store, records.key("svg inputs", recipe.name), root, _hash)
    known = store.get_json(key := records.key("svg needs", recipe.name)) or {}
    used: dict[str, _Needs] = {}
    contents = dict(zip(sources.paths, sources.digests, strict=True))
    inputs: list[str] = []

    @cache
    def content_of(path: str) -> str:
        inputs.append(path)
        with suppress(OSError):
            return _hash(joined(root, path)) if path in changed else hashes.digest(path)
        return ""

    def needs(path: str) -> _Needs:
        content = contents.get(path) or content_of(path)
        if content not in known:
            data = _read(root, path)
            if data is None or digest(data) != content:  # The read step will notice this too.
                return _NOTHING
            known[content] = _needs_of(data)
        used[content] = known[content]
        return used[content]

    count, digests = len(known), list(sources.digests)
    for at, path in enumerate(sources.paths):
        if is_svg(path) and any(needs(path)):
            digests[at] = _combined(digests[at], map(content_of, _inputs(path, fonts, needs)))
    for font in fonts:
        if not content_of(font):
            cause = f'"{font}" in `fonts` does not exist or cannot be read'
            fix = "Correct the path, which is relative to this file's folder"
            problems.append(Problem(workspace.config, cause, fix))
    if not count == len(known) == len(used):
        store.put_json(key, used)
    hashes.digests([path for path in inputs if content_of(path)], changed)
    hashes.save()
    return sources.with_digests(digests), {joined(root, path) for path in inputs}


def read_inputs(root: str, source: Source, data: bytes, fonts: Sequence[str]) -> dict[str, bytes]:
    """The inputs that can be read. Raises FileChangedError unless they are what the scan saw."""

    @cache
    def read(path: str) -> bytes | None:
        return data if path == source.path else _read(root, path)

    paths = list(_inputs(source.path, fonts, cache(lambda path: _needs_of(read(path) or b""))))
    files = {path: found for path in paths if (found := read(path)) is not None}
    own, contents = digest(data), (digest(files[p]) if p in files else "" for p in paths)
    if source.digest not in (own, _combined(own, contents)):  # `init` hashes only the file itself.
        raise FileChangedError(source.path)
    return files


def _inputs(path: str, fonts: Sequence[str], needs: Callable[[str], _Needs]) -> Iterator[str]:
    """A link that is refused is left out. Drawing reports it."""
    paths = [path]
    for drawing in filter(is_svg, paths):
        for link in needs(drawing)[0]:
            from packrat_tasks.sources.decode.svg.links import target_of

            with suppress(BadArtError):
                if (target := target_of(link, drawing)) not in paths:
                    paths.append(target)
                    yield target
    yield from fonts if needs(path)[1] else ()


def _combined(own: str, contents: Iterator[str]) -> str:
    others = list(contents)
    return digest_of_texts([own], others) if others else own


def _needs_of(data: bytes) -> _Needs:
    from packrat_tasks.sources.decode.svg.document import needs_of

    return needs_of(data)


def _hash(full_path: str) -> str:
    return digest(read_source(full_path))


def _read(root: str, path: str) -> bytes | None:
    with suppress(OSError):
        return read_source(joined(root, path))
    return None
