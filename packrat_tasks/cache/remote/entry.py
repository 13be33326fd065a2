"""The format of an entry in the shared cache: a checksum line, a line of JSON, then the files.

The checksum covers the key too, so an entry stored under the wrong name is rejected. It detects
damage but not forgery, so `unpack` also checks every value's type and that every path is relative.

In a bucket, a large entry is split into parts. The entry's own object holds the last part, after a
line that lists where each earlier part ends.
"""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from xxhash import xxh3_128

from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.keys import digest
from packrat_tasks.model.atlas import AtlasStats, BakedFiles, Output

VERSION = 1  # It is part of each entry's name, so versions never read each other's entries.
MIN_PART_BYTES = 128 << 10


def name(key: str) -> str:
    return f"v{VERSION}/{key.rpartition('/')[2]}"


def part_name(name: str, start: int, end: int) -> str:
    return f"{name}.{start}-{end}"


def parts_line(ends: Sequence[int]) -> bytes:
    return f"parts {' '.join(map(str, ends))}\n".encode() if ends else b""


def parts_of(data: bytearray) -> tuple[list[tuple[int, int]], bytearray]:
    """The start and end of each part that an object names, and the bytes that follow them."""
    if line := re.match(rb"parts((?: [0-9]{1,10}){1,9999})\n", data):
        spans = list(pairwise([0, *map(int, line[1].split())]))
        if all(end - start >= MIN_PART_BYTES for start, end in spans):
            return spans, data[line.end() :]
    return [], data


def pack(key: str, baked: BakedFiles) -> bytes:
    sizes = [(file.path, file.size) for file in baked.files]
    header = json.dumps(baked._asdict() | {"files": sizes}).encode()
    body = b"".join([header, b"\n", *(file.data or b"" for file in baked.files)])
    return first_line(key, body) + body


def unpack(key: str, data: bytes | bytearray) -> BakedFiles | None:
    """The files, or None if the entry is damaged in any way."""
    view, start = memoryview(data), data.find(b"\n") + 1
    if view[:start] != first_line(key, view[start:]):
        return None
    try:
        end = data.index(b"\n", start)
        return _product(json.loads(data[start:end]), view[end + 1 :])
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def first_line(key: str, body: bytes | memoryview) -> bytes:
    checksum = xxh3_128(key.encode())
    checksum.update(body)
    return f"packrat {VERSION} {checksum.hexdigest()}\n".encode()


def _product(header: Any, contents: memoryview) -> BakedFiles:
    files = []
    for path, size in header["files"]:
        data, contents = bytes(contents[: _count(size)]), contents[size:]
        files.append(Output(_path(path), size, digest(data), data))
    distinct = len({file.path for file in files}) == len(files)
    _require(distinct and not contents and all(len(f.data or b"") == f.size for f in files))
    pages, area, bands, overruns = header["stats"]
    sizes = [[_count(width), _count(height)] for width, height in pages]
    problems = [[_text(cause), _text(fix)] for cause, fix in overruns]
    stats = AtlasStats(sizes, _count(area), _count(bands), problems)
    warnings = [Problem(*map(_text, fields)) for fields in header["warnings"]]
    lock = None if header["lock"] is None else _text(header["lock"])
    return BakedFiles(files, stats, warnings, lock)


def _path(value: object) -> str:
    path = _text(value)
    parts = path.replace("\\", "/").split("/")
    _require({"", ".", ".."}.isdisjoint(parts) and "\0" not in path and path[1:2] != ":")
    return path


def _text(value: Any) -> str:
    return str.encode(value).decode()  # Raises for other types, and for lone surrogates.


def _count(value: Any) -> int:
    _require(type(value) is int and 0 <= value < 1 << 63)
    return int(value)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
