"""The manifest of an atlas: which project owns it, and which files it has.

A journal is a manifest under another name, which lists the files of an unfinished write.

A manifest's bytes do not depend on where it is written. So in an output folder that the config does
not name, an owner file beside the manifest holds the path to the project.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from json.encoder import encode_basestring as quoted
from typing import NamedTuple

from packrat_tasks.base.text import JSON_STRING, BadTextError, read_text
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.limits import MAX_MANIFEST_BYTES
from packrat_tasks.outputs.paths import has_own_hash, plain_path

VERSION = 2
MANIFEST = ".manifest.json"
JOURNAL = ".manifest.journal"
OWNER = ".manifest.owner"

_FIELD = rf'"(version|atlas|project|config|path|size|xxh128)"\s*:\s*({JSON_STRING}|[0-9]{{1,18}})'
_LINE = r'\{"path": "([^"\\]*)", "size": ([0-9]{1,18}), "xxh128": "([0-9a-f]*)"\}'
_SHORT_MANIFEST = 4096  # characters


class Manifest(NamedTuple):
    atlas: str
    config: str
    files: tuple[Output, ...]
    project: str | None  # the config's folder, relative to the output folder; not in version 1
    version: int = VERSION


def render(manifest: Manifest) -> bytes:
    """JSON with one file per line, so that a diff shows which files changed."""
    lines = [
        f'{{"path": {quoted(path)}, "size": {size}, "xxh128": {quoted(content)}}}'
        for path, size, content, _ in manifest.files
    ]
    project = "" if manifest.project is None else f'  "project": {quoted(manifest.project)},\n'
    return (
        "{\n"
        f'  "version": {manifest.version},\n'
        f'  "atlas": {quoted(manifest.atlas)},\n'
        f"{project}"
        f'  "config": {quoted(manifest.config)},\n'
        f"{_names_table(manifest.files)}"
        f'  "files": [{",".join(_indented(lines))}\n  ]\n'
        "}\n"
    ).encode()


def atlases_among(names: Iterable[str]) -> set[str]:
    """The atlases that have a manifest or a journal among these file names."""
    return {n.rpartition(".manifest.")[0] for n in names if n.endswith((MANIFEST, JOURNAL))}


def as_output(manifest: Manifest) -> Output:
    data = render(manifest)
    return Output(manifest.atlas + MANIFEST, len(data), digest(data), data)


def read(full_path: str) -> Manifest | None:
    """The manifest in a file, or None if the file is missing or is not a manifest."""
    with suppress(FileNotFoundError, BadTextError, ValueError):
        text = read_text(full_path, MAX_MANIFEST_BYTES, errors="replace")
        return _parse_short(text) if len(text) <= _SHORT_MANIFEST else _parse_long(text)
    return None


def parse(text: str) -> Manifest | None:
    """Find the fields by pattern, so that a merge conflict gives the files of both sides.

    Raises ValueError for a value that Packrat cannot have written.
    """
    # Files that are listed as `render` wrote them, perhaps thousands, are read a line at a time.
    pieces = re.split(_LINE, text)
    if '"path"' in (rest := "".join(pieces[::4])):
        rest, pieces = text, []
    found = re.findall(_FIELD, rest)
    first = dict(reversed(found))
    if not first.keys() >= {"version", "atlas", "config"}:
        return None
    atlas, config, version = (_value(first[key]) for key in ("atlas", "config", "version"))
    files = tuple(_file(fields) for fields in _group_fields(found) if "path" in fields)
    files += tuple(map(Output, pieces[1::4], map(int, pieces[2::4]), pieces[3::4]))
    project = _value(first["project"]) if "project" in first else None
    if "\0" in f"{atlas}{config}{project}":
        raise ValueError("no path holds a null")
    return Manifest(atlas, config, files, project, int(version))


# A run reads each manifest several times.
_parse_short, _parse_long = lru_cache(maxsize=512)(parse), lru_cache(maxsize=1)(parse)


def _group_fields(found: Iterable[tuple[str, str]]) -> Iterator[dict[str, str]]:
    """A formatter may reorder keys, so one file's fields end where a key is repeated."""
    fields: dict[str, str] = {}
    for key, literal in found:
        if key in fields:
            yield fields
            fields = {}
        fields[key] = literal
    yield fields


def _file(fields: dict[str, str]) -> Output:
    """A file whose size or hash is missing from the manifest still belongs to the atlas."""
    size, content = fields.get("size", "").strip('"'), fields.get("xxh128", "").strip('"')
    return Output(_value(fields["path"]), int(size) if size.isdecimal() else 0, content)


def _value(literal: str) -> str:
    if "\\" not in literal:
        return literal.strip('"')
    return str(json.loads(literal)).encode().decode()  # This refuses half a surrogate pair.


def _names_table(files: Sequence[Output]) -> str:
    """The table from plain paths to hashed ones, if any are hashed."""
    if not any(map(has_own_hash, files)):
        return ""
    pairs = (f"{quoted(plain_path(file))}: {quoted(file.path)}" for file in files)
    return f'  "names": {{{",".join(_indented(pairs))}\n  }},\n'


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"\n    {line}" for line in lines]
