"""Finding and reading the files that a descriptor names."""

import filecmp
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import NoReturn
from urllib.parse import unquote

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import folded, from_disk, joined
from packrat_tasks.base.text import size_text
from packrat_tasks.descriptors.fields import Field, quoted
from packrat_tasks.descriptors.records import ParsedPage
from packrat_tasks.sources.find.files import read_source

_PAGE_SUFFIXES = (".png", ".webp", ".avif", ".jpg", ".jpeg")


def read(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size <= max_bytes:
            return read_source(str(path))
        cause, fix = f"it is over the limit of {size_text(max_bytes)}", "Split the atlas"
    except OSError as error:
        cause, fix = f"cannot be read ({error.strerror})", "Check the path and its permissions"
    raise PackratError([Problem(str(path), cause, fix)])


def find(names: Sequence[Field]) -> Path:
    return _first_existing(names) or _fail_missing(names[0], "correct the name")


def find_images(pages: Sequence[ParsedPage], image: Path | None) -> list[ParsedPage]:
    """The pages, each with its `file` set. `image` is the value of --image."""
    if image and len(pages) > 1:
        cause = f"has {len(pages):,} pages, and --image names one"
        pages[0].field._replace(path="").fail(
            cause, "Drop --image, and correct the pages' names in the descriptor"
        )
    return [page._replace(file=image or _image_file(page, len(pages) == 1)) for page in pages]


def _image_file(page: ParsedPage, is_only_page: bool) -> Path | None:
    if page.images and page.images[0].text().startswith("data:"):
        return None
    if page.images and (page.spine_format or not is_only_page):
        return find(page.images)
    return _only_image(page.field, page.images)


def _only_image(page: Field, names: Sequence[Field]) -> Path:
    """The image that the descriptor names, or the one that is named like the descriptor.

    Phaser, Starling and HaxeFlixel ignore the name inside, so it is often out of date.
    """
    siblings = [page.file.with_suffix(suffix) for suffix in _PAGE_SUFFIXES]
    sibling = next(filter(os.path.isfile, siblings), None)
    if not names:
        fix = f"Put the page beside it as {siblings[0].name}, or pass --image"
        return sibling or page.fail("names no image", fix)
    named = _first_existing(names)
    is_other = named and sibling and folded(named.stem) != folded(sibling.stem)
    if named and sibling and is_other and not filecmp.cmp(named, sibling, shallow=False):
        cause = f"names {quoted(names[0].value)}, but {sibling.name} lies beside it too"
        names[0].fail(cause, "Pass the one that the game loads as --image")
    return named or sibling or _fail_missing(names[0], "pass --image")


def _first_existing(names: Sequence[Field]) -> Path | None:
    """The first file that exists under any spelling of these names."""
    folder = names[0].file.parent
    spellings = [spelling for name in names for spelling in _spellings(name.text())]
    for spelling in chain(spellings, _loose_matches(folder, spellings)):
        if os.path.isfile(path := joined(str(folder), spelling)):
            return Path(path)
    return None


def _fail_missing(name: Field, otherwise: str) -> NoReturn:
    cause = f"names {quoted(name.value)}, which is not there"
    name.fail(cause, f"Put that file beside the descriptor, or {otherwise}")


def _spellings(name: str) -> Iterator[str]:
    """Paths to try for a name, which may be a URL or an absolute path on another machine."""
    name = name.encode(errors="replace").decode()
    for spelling in (name, unquote(name.partition("?")[0])):
        path = PureWindowsPath(spelling)  # This accepts both kinds of slash.
        if not path.anchor:
            yield path.as_posix()
        yield path.name


def _loose_matches(folder: Path, spellings: Sequence[str]) -> Iterator[str]:
    """Names that differ only in case or Unicode form, which Windows or macOS would accept."""
    wanted = set(map(folded, spellings))
    with suppress(OSError):
        yield from sorted(n for n in map(from_disk, os.listdir(folder)) if folded(n) in wanted)
