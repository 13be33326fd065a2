"""Drafts a first `packrat.toml`, with one atlas for each art folder."""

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
from packrat_tasks.cli.init.find_art import ArtFolder, ArtSearch
from packrat_tasks.cli.init.omissions import Omission, by_reason
from packrat_tasks.cli.init.sizes import size_of
from packrat_tasks.config.validation import validate
from packrat_tasks.model.settings import Job, Settings

CONFIG = "packrat.toml"

_LARGEST_TEXTURE = 16_384  # a side, on any graphics card
_NOT_IN_A_PATH = re.compile(r"[\0-\x1f\x7f\\\ud800-\udfff]")


class DraftAtlas(NamedTuple):
    job: Job
    folder: ArtFolder
    largest: str  # the file that needs a larger `max_size`, or ""


def draft(
    root: str, search: ArtSearch, output: str, engine: Engine
) -> tuple[str, list[DraftAtlas]]:
    """The text of the config, and its atlases."""
    folders = _named(search.art_folders())
    text = (
        "# Sprite atlases: run `doit` to bake them. Paths are relative to this file.\n"
        f"output = {_quoted(output)}\n\n"
        f"[defaults]  # for every atlas\n{engine.settings_for(len(folders))}\n"
        "# max_size = 2048  # sprites that do not fit go on further pages\n"
    )
    largest = {}
    for name, folder in folders.items():
        size, largest[name] = _page_size(root, folder)
        text += _table(name, folder, size, largest[name])
    excluded = {path for folder in folders.values() for path in folder.excluded}
    if rest := {path: reason for path, reason in search.left_out.items() if path not in excluded}:
        text += "\n# `packrat init` also left these out. They do not need to be in `exclude`.\n"
        text += "".join(f"{line}\n" for line in _listed(rest, ""))
    workspace, recipes = validate(CONFIG, root, tomllib.loads(text))
    jobs = {recipe.name: Job(workspace, recipe) for recipe in recipes}
    return text, [DraftAtlas(jobs[name], folder, largest[name]) for name, folder in folders.items()]


def _named(folders: Sequence[ArtFolder]) -> dict[str, ArtFolder]:
    """Atlas names have no `_`, so that none can be mistaken for a page of another atlas."""
    named: dict[str, ArtFolder] = {}
    for folder in folders:
        words = re.findall(r"[a-z0-9]+", posixpath.basename(folder.path).lower())
        name = base = "-".join(words) if words and len(folders) > 1 else "sprites"
        numbers = count(2)
        while name in named:
            name = f"{base}-{next(numbers)}"
        named[name] = folder
    return named


def _page_size(root: str, folder: ArtFolder) -> tuple[list[int], str]:
    """A page size that fits every image, and the largest file if the default is too small."""
    sizes = {path: size_of(joined(root, path)) for path in folder.art}
    sizes = {path: size for path, size in sizes.items() if max(size) <= _LARGEST_TEXTURE}
    default = list(Settings().max_size)
    longest = [max(sides) for sides in zip(default, *sizes.values(), strict=True)]
    if longest == default:
        return default, ""
    largest = max(sizes, key=lambda path: max(sizes[path]))
    return [1 << (side - 1).bit_length() for side in longest], largest


def _table(name: str, folder: ArtFolder, size: list[int], largest: str) -> str:
    loose = sorted({f"*{posixpath.splitext(path)[1]}" for path in folder.art})
    sources = [folder.path] if folder.path else loose
    lines = ["", f"[atlas.{name}]", f"sources = [{', '.join(map(_quoted, sources))}]"]
    if largest:
        lines.append(f"max_size = {size}  {_comment(f'to fit {largest}')}")
    if folder.excluded:
        lines += ["exclude = [", *_listed(folder.excluded, "  "), "]"]
    return "\n".join([*lines, ""])


def _listed(left_out: Mapping[str, Omission], indent: str) -> Iterator[str]:
    """Items of `exclude` or, with no indent, comments. A glob could match art added later."""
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
    """A pattern that matches only this path, relative to the config's folder."""
    return "/" + (re.sub(r"[]*?]", r"[\g<0>]", path) if has_wildcard(path) else path)


def _comment(text: str) -> str:
    return f"# {_NOT_IN_A_PATH.sub('?', text)}"


def _quoted(path: str) -> str:
    """A character that a path in the config cannot hold becomes the wildcard `?`."""
    return json.dumps(_NOT_IN_A_PATH.sub("?", path), ensure_ascii=False)
