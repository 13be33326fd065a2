"""A first `packrat.toml`, with an atlas for each trove."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from packrat_tasks.base.globs import has_wildcard
from packrat_tasks.base.names import joined
from packrat_tasks.cli.init.engines import Engine
from packrat_tasks.cli.init.find_art import ArtFolder, Survey
from packrat_tasks.cli.init.omissions import Omission, by_reason
from packrat_tasks.cli.init.sizes import size_of
from packrat_tasks.config.validation import validate
from packrat_tasks.model.settings import Job, Settings

CONFIG = "packrat.toml"

_LARGEST_TEXTURE = 16_384  # a side, on any graphics card
_NOT_IN_A_PATH = re.compile(r"[\0-\x1f\x7f\\\ud800-\udfff]")


class Drafted(NamedTuple):
    job: Job
    trove: ArtFolder
    largest: str  # the file for which `max_size` is raised, if it is


def draft(root: str, survey: Survey, output: str, engine: Engine) -> tuple[str, list[Drafted]]:
    troves = survey.troves()
    text = (
        "# Sprite atlases: run `doit` to bake them. Paths count from this file's folder.\n"
        f"output = {_quoted(output)}\n\n"
        f"[defaults]  # for every atlas\n{engine.settings_for(len(troves))}\n"
        "# max_size = 2048  # what does not fit goes to further pages\n"
    )
    needs = [_page_size(root, trove) for trove in troves]
    for name, trove, (size, largest) in zip(_names(troves), troves, needs, strict=True):
        text += _table(name, trove, size, largest)
    excluded = {path for trove in troves for path in trove.excluded}
    if rest := {path: why for path, why in survey.left_out.items() if path not in excluded}:
        text += "\n# `packrat init` left these out too. They need no `exclude`.\n"
        text += "".join(f"{line}\n" for line in _listed(rest, ""))
    workspace, recipes = validate(CONFIG, root, tomllib.loads(text))
    by_name = {recipe.name: Job(workspace, recipe) for recipe in recipes}
    atlases = zip(_names(troves), troves, needs, strict=True)
    return text, [Drafted(by_name[name], trove, largest) for name, trove, (_, largest) in atlases]


def _names(troves: Sequence[ArtFolder]) -> Iterator[str]:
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


def _page_size(root: str, trove: ArtFolder) -> tuple[list[int], str]:
    """Sides that are doubled until all the art fits, and the largest file if that took any."""
    sizes = {path: size_of(joined(root, path)) for path in trove.art}
    sizes = {path: size for path, size in sizes.items() if max(size) <= _LARGEST_TEXTURE}
    usual = list(Settings().max_size)
    longest = [max(sides) for sides in zip(usual, *sizes.values(), strict=True)]
    if longest == usual:
        return usual, ""
    return [1 << (side - 1).bit_length() for side in longest], max(
        sizes, key=lambda p: max(sizes[p])
    )


def _table(name: str, trove: ArtFolder, size: list[int], largest: str) -> str:
    loose = sorted({f"*{posixpath.splitext(path)[1]}" for path in trove.art})
    sources = [trove.folder] if trove.folder else loose
    lines = ["", f"[atlas.{name}]", f"sources = [{', '.join(map(_quoted, sources))}]"]
    if largest:
        lines.append(f"max_size = {size}  {_comment(f'for {largest}')}")
    if trove.excluded:
        lines += ["exclude = [", *_listed(trove.excluded, "  "), "]"]
    return "\n".join([*lines, ""])


def _listed(left_out: Mapping[str, Omission], indent: str) -> Iterator[str]:
    """Each path by its name, as a glob would hide art to come. Unindented, they are comments."""
    for reason, paths in by_reason(left_out):
        yield indent + _comment(f"{reason}:")
        for path in paths:
            detail = left_out[path].detail
            if indent:
                remark = f"  {_comment(detail[1:-1])}" if detail else ""
                yield f"{indent}{_quoted(_pattern(path))},{remark}"
            else:
                yield _comment(f"  {path}  {detail}".rstrip())


def _pattern(path: str) -> str:
    """One that matches this path alone, counted from the config's folder."""
    return "/" + (re.sub(r"[]*?]", r"[\g<0>]", path) if has_wildcard(path) else path)


def _comment(text: str) -> str:
    return f"# {_NOT_IN_A_PATH.sub('?', text)}"


def _quoted(path: str) -> str:
    """What a config cannot spell is left to a wildcard."""
    return json.dumps(_NOT_IN_A_PATH.sub("?", path), ensure_ascii=False)
