"""Drafts a first `packrat.toml`, with one atlas for each art folder."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from keyword import iskeyword
from typing import NamedTuple

from packrat_tasks.base.globs import has_wildcard
from packrat_tasks.base.names import joined
from packrat_tasks.cli.init.engines import Engine
from packrat_tasks.cli.init.find_art import ArtFolder, ArtSearch
from packrat_tasks.cli.init.omissions import Omission, by_reason
from packrat_tasks.cli.init.pixel_art import is_pixel_art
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
    root: str, search: ArtSearch, output: str, engine: Engine, bake: str
) -> tuple[str, list[DraftAtlas]]:
    """The text of the config, and its atlases. `bake` is the command that bakes."""
    folders = _named(search.art_folders(), as_modules=engine.imports_atlases)
    text = (
        f"# Sprite atlases: run `{bake}` to bake them. Paths are relative to this file.\n"
        f"output = {_quoted(output)}\n"
        + (engine.top and f"{engine.top}\n")
        + f"\n[defaults]  # for every atlas\n{engine.settings_for(len(folders))}\n"
        "# max_size = 2048  # sprites that do not fit go on further pages\n"
    )
    if engine.release:
        text += f"\n[profile.release]  # for `packrat bake --profile release`\n{engine.release}\n"
    largest = {}
    for name, folder in folders.items():
        size, largest[name] = _page_size(root, folder)
        text += _table(name, folder, size, largest[name], is_pixel_art(root, folder.art))
    excluded = {path for folder in folders.values() for path in folder.excluded}
    if rest := {path: reason for path, reason in search.left_out.items() if path not in excluded}:
        text += "\n# `packrat init` also left these out. They do not need to be in `exclude`.\n"
        text += "".join(f"{line}\n" for line in _listed(rest, ""))
    workspace, recipes = validate(CONFIG, root, tomllib.loads(text))
    jobs = {recipe.name: Job(workspace, recipe) for recipe in recipes}
    return text, [DraftAtlas(jobs[name], folder, largest[name]) for name, folder in folders.items()]


def _named(folders: Sequence[ArtFolder], *, as_modules: bool) -> dict[str, ArtFolder]:
    """Atlas names have no `_`, so that none can be mistaken for a page of another atlas."""
    named: dict[str, ArtFolder] = {}
    dash = "" if as_modules else "-"
    for folder in folders:
        words = re.findall(r"[a-z0-9]+", posixpath.basename(folder.path).lower())
        base = dash.join(words) if words and len(folders) > 1 else "sprites"
        if as_modules and (iskeyword(base) or not base.isidentifier()):
            base = f"art{base}"
        name = base
        numbers = count(2)
        while name in named:
            name = f"{base}{dash}{next(numbers)}"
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


def _table(name: str, folder: ArtFolder, size: list[int], largest: str, palette: bool) -> str:
    loose = sorted({f"*{posixpath.splitext(path)[1]}" for path in folder.art})
    sources = [folder.path] if folder.path else loose
    lines = ["", f"[atlas.{name}]", f"sources = [{', '.join(map(_quoted, sources))}]"]
    if palette:
        lines.append("palette = true  # pixel art: the same pixels in a smaller, indexed PNG")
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
