"""The manifest of an atlas: who owns it, and which files it has.

A journal is the manifest of a write that has not finished, under another name.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.model import Output
from packrat_tasks.store.keys import digest

VERSION = 1
MANIFEST = ".manifest.json"
JOURNAL = ".manifest.journal"
_HASH_DIGITS = 12
HASH_PATTERN = rf"(?:\.[0-9a-f]{{{_HASH_DIGITS}}})?"

_STRING = r'("(?:[^"\\]|\\.)*")'
_VERSION = re.compile(r'"version"\s*:\s*([0-9]{1,9})')
_ATLAS = re.compile(rf'"atlas"\s*:\s*{_STRING}')
_CONFIG = re.compile(rf'"config"\s*:\s*{_STRING}')
_FILE = re.compile(
    rf'"path"\s*:\s*{_STRING}\s*,\s*"size"\s*:\s*([0-9]{{1,18}})\s*,\s*"xxh128"\s*:\s*"(\w*)"'
)


class Manifest(NamedTuple):
    atlas: str
    config: str
    files: tuple[Output, ...]
    version: int = VERSION


def render(manifest: Manifest) -> bytes:
    """JSON with one file to a line, so that a diff shows which files changed."""
    lines = [
        json.dumps({"path": f.path, "size": f.size, "xxh128": f.digest}, ensure_ascii=False)
        for f in manifest.files
    ]
    return (
        "{\n"
        f'  "version": {manifest.version},\n'
        f'  "atlas": {json.dumps(manifest.atlas, ensure_ascii=False)},\n'
        f'  "config": {json.dumps(manifest.config, ensure_ascii=False)},\n'
        f"{_names(manifest.files)}"
        f'  "files": [{",".join(_indented(lines))}\n  ]\n'
        "}\n"
    ).encode()


def hashed_path(path: str, ending: str, content: str) -> str:
    """An output's path with a hash of its content before its ending."""
    return f"{path.removesuffix(ending)}.{content[:_HASH_DIGITS]}{ending}"


def without_hash(path: str, ending: str) -> str:
    """Undoes `hashed_path`, where the content is not known."""
    return re.sub(rf"{HASH_PATTERN}{re.escape(ending)}\Z", lambda _: ending, path, count=1)


def plain_path(file: Output) -> str:
    return "".join(file.path.rsplit(f".{file.digest[:_HASH_DIGITS]}", 1))


def as_output(manifest: Manifest) -> Output:
    data = render(manifest)
    return Output(manifest.atlas + MANIFEST, len(data), digest(data), data)


def read(full_path: str) -> Manifest | None:
    """The manifest in a file, or None if there is no such file or it is something else."""
    with suppress(OSError, ValueError), open(full_path, "rb") as file:
        return _parse(file.read())
    return None


def _parse(data: bytes) -> Manifest | None:
    """Fields are picked out by pattern, so that a merge conflict gives the files of both sides."""
    text = data.decode(errors="replace")
    version, atlas, config = (pattern.search(text) for pattern in (_VERSION, _ATLAS, _CONFIG))
    if not (version and atlas and config):
        return None
    files = (Output(_text(path), int(size), content) for path, size, content in _FILE.findall(text))
    return Manifest(_text(atlas[1]), _text(config[1]), tuple(files), int(version[1]))


def _text(literal: str) -> str:
    """Raises ValueError for what Packrat cannot have written."""
    text: str = json.loads(literal) if "\\" in literal else literal[1:-1]
    return text.encode().decode()


def _names(files: Sequence[Output]) -> str:
    """The table from plain paths to hashed ones, if any are hashed."""
    if all(plain_path(file) == file.path for file in files):
        return ""
    pairs = (json.dumps({plain_path(f): f.path}, ensure_ascii=False)[1:-1] for f in files)
    return f'  "names": {{{",".join(_indented(pairs))}\n  }},\n'


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"\n    {line}" for line in lines]
