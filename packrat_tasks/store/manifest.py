"""The manifest of an atlas: who owns it, and which files it has.

A journal is the manifest of a write that has not finished, under another name.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from packrat_tasks.model import Output
from packrat_tasks.store.keys import digest

VERSION = 1
MANIFEST = ".manifest.json"
JOURNAL = ".manifest.journal"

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
        f'  "files": [{",".join(_indented(lines))}\n  ]\n'
        "}\n"
    ).encode()


def as_output(manifest: Manifest) -> Output:
    data = render(manifest)
    return Output(manifest.atlas + MANIFEST, len(data), digest(data), data)


def parse(data: bytes) -> Manifest | None:
    """Read a manifest, or give None if the file is something else.

    Fields are picked out by pattern rather than parsed as JSON, so that a manifest which holds a
    merge conflict gives the files of both sides.
    """
    text = data.decode(errors="replace")
    version, atlas, config = (pattern.search(text) for pattern in (_VERSION, _ATLAS, _CONFIG))
    if version and atlas and config:
        with suppress(ValueError):
            files = (Output(json.loads(p), int(size), h) for p, size, h in _FILE.findall(text))
            owner = json.loads(config[1])
            return Manifest(json.loads(atlas[1]), owner, tuple(files), int(version[1]))
    return None


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"\n    {line}" for line in lines]
