"""A first `packrat.toml`: an atlas for each trove, tried out and mended before it is written."""

import json
import os
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from packrat_tasks.cli.init.engines import Engine
from packrat_tasks.cli.init.loading import Example
from packrat_tasks.cli.init.survey import Trove
from packrat_tasks.cli.init.trial import is_small, try_out
from packrat_tasks.config.validation import validate
from packrat_tasks.errors import Problem
from packrat_tasks.model import Job
from packrat_tasks.names import natural
from packrat_tasks.sources.discovery import UNREADABLE, extension_of

CONFIG = "packrat.toml"

_MOST_TRIALS = 4
_FEW = 3  # files to exclude one by one
_UNFETCHED = re.compile("Git LFS|in iCloud")
_NOT_IN_A_PATH = re.compile(r"[\0-\x1f\x7f\\\ud800-\udfff]")


class Draft(NamedTuple):
    text: str
    troves: dict[str, Trove]  # by the name of their atlas
    example: Example | None
    problems: list[Problem]  # with art that is to be baked, and with folders that got no atlas


class _Tried(NamedTuple):
    name: str
    trove: Trove
    table: str
    example: Example | None
    faults: list[Problem]
    hopeless: bool  # none of its art can be baked


def draft(root: str, troves: Sequence[Trove], output: str, engine: Engine) -> Draft:
    head = (
        "# Sprite atlases: run `doit` to bake them. Paths count from this file's folder.\n"
        f"output = {_quoted(output)}\n\n"
        f"[defaults]  # for every atlas\n{engine.settings_for(len(troves))}\n"
        "# max_size = 2048  # what does not fit goes to further pages\n"
        "# extrude = 1      # against seams between tiles\n"
    )
    named = zip(_names(troves), troves, strict=True)
    tried = [_mended(root, head, name, trove, engine) for name, trove in named]
    kept = [atlas for atlas in tried if not atlas.hopeless] or tried
    problems = [problem for atlas in kept for problem in atlas.faults]
    for atlas in (atlas for atlas in tried if atlas not in kept):
        first = atlas.faults[0]
        problems.append(first._replace(cause=f"its folder gets no atlas, as {first.cause}"))
    return Draft(
        head + "".join(atlas.table for atlas in kept),
        {atlas.name: atlas.trove for atlas in kept},
        next((atlas.example for atlas in kept if atlas.example), None),
        problems,
    )


def _mended(root: str, head: str, name: str, trove: Trove, engine: Engine) -> _Tried:
    """Try an atlas, leave out the files at fault, and try again."""
    # Lines that name a page must hold although a large atlas's pages are not counted.
    number_pages = engine.names_pages and not is_small(root, trove.art)
    trials = 1
    while True:
        table = _table(name, trove, number_pages=number_pages)
        workspace, (recipe,) = validate(CONFIG, root, tomllib.loads(head + table))
        example, faults = try_out(Job(workspace, recipe))
        rest = _without(trove, faults)
        if rest == trove or not rest.art or trials == _MOST_TRIALS:
            return _Tried(name, trove, table, example, faults, hopeless=not rest.art)
        trove, trials = rest, trials + 1


def _names(troves: Sequence[Trove]) -> Iterator[str]:
    """Without `_`, no name can be taken for a page of another."""
    taken: set[str] = set()
    for trove in troves:
        words = re.findall(r"[a-z0-9]+", posixpath.basename(trove.folder).lower())
        name = base = "-".join(words) if words and troves[1:] else "sprites"
        numbers = count(2)
        while name in taken:
            name = f"{base}-{next(numbers)}"
        taken.add(name)
        yield name


def _without(trove: Trove, faults: Sequence[Problem]) -> Trove:
    """Leave out the files at fault, unless they only wait to be fetched."""
    art = set(trove.art)
    blamed = {p.file: p.cause for p in faults if p.file in art and not _UNFETCHED.search(p.cause)}
    return Trove(trove.folder, [p for p in trove.art if p not in blamed], trove.left_out | blamed)


def _table(name: str, trove: Trove, *, number_pages: bool) -> str:
    loose = sorted({f"*{posixpath.splitext(path)[1]}" for path in trove.art})
    sources = [trove.folder] if trove.folder else loose
    lines = ["", f"[atlas.{name}]", f"sources = [{', '.join(map(_quoted, sources))}]"]
    if number_pages:
        lines.append(f"number_pages = true  # {name}_1.png, however many pages there are")
    if trove.left_out:
        lines += ["exclude = [", *_exclusions(trove), "]"]
    return "\n".join([*lines, ""])


def _exclusions(trove: Trove) -> Iterator[str]:
    """Lines for each reason. A glob stands for many files where it takes no art with them."""
    wanted = {_like(path) for path in trove.art}
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in sorted(trove.left_out, key=natural):
        alike[trove.left_out[path], _like(path)].append(path)
    by_reason: dict[str, list[str]] = defaultdict(list)
    for (why, glob), paths in alike.items():
        if extension_of(glob) in UNREADABLE:
            by_reason[why].append(posixpath.basename(glob))
        else:
            many = len(paths) > _FEW and extension_of(glob) and glob not in wanted
            by_reason[why] += [glob] if many else paths
    for why, patterns in by_reason.items():
        yield f"  # {_NOT_IN_A_PATH.sub('?', why)}"
        yield from (f"  {_quoted(pattern)}," for pattern in dict.fromkeys(patterns))


def _like(path: str) -> str:
    """The glob for a folder's files of one type."""
    return posixpath.join(posixpath.dirname(path), f"*{os.path.splitext(path)[1]}")


def _quoted(path: str) -> str:
    """What a config cannot spell is left to a wildcard."""
    return json.dumps(_NOT_IN_A_PATH.sub("?", path), ensure_ascii=False)
