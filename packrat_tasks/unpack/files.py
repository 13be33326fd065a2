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
from packrat_tasks.sources.find.files import read_source
from packrat_tasks.unpack.fields import Field, quoted
from packrat_tasks.unpack.records import Page

_PAGE_SUFFIXES = (".png", ".webp", ".avif", ".jpg", ".jpeg")


def read(path: Path, most_bytes: int) -> bytes:
    try:
        if path.stat().st_size <= most_bytes:
            return read_source(str(path))
        cause, fix = f"it is over the limit of {size_text(most_bytes)}", "Split the atlas"
    except OSError as error:
        cause, fix = f"cannot be read ({error.strerror})", "Check the path and its permissions"
    raise PackratError([Problem(str(path), cause, fix)])


def find(names: Sequence[Field]) -> Path:
    return _named(names) or _refuse_absent(names[0], "correct the name")


def with_files(pages: Sequence[Page], image: Path | None) -> list[Page]:
    """`image` is the file that the user named."""
    if image and len(pages) > 1:
        cause = f"has {len(pages):,} pages, and --image names one"
        pages[0].field._replace(path="").refuse(cause, "Correct their names in it instead")
    return [page._replace(file=image or _file(page, len(pages) == 1)) for page in pages]


def _file(page: Page, is_alone: bool) -> Path | None:
    if page.images and page.images[0].text().startswith("data:"):
        return None
    if page.images and (page.by_spine or not is_alone):
        return find(page.images)
    return _only_page(page.field, page.images)


def _only_page(page: Field, names: Sequence[Field]) -> Path:
    """Phaser, Starling and HaxeFlixel never read the image's name, so renaming leaves it stale."""
    namesakes = [page.file.with_suffix(suffix) for suffix in _PAGE_SUFFIXES]
    namesake = next(filter(os.path.isfile, namesakes), None)
    if not names:
        fix = f"Put the page beside it as {namesakes[0].name}, or pass --image"
        return namesake or page.refuse("names no image", fix)
    named = _named(names)
    is_other = named and namesake and folded(named.stem) != folded(namesake.stem)
    if named and namesake and is_other and not filecmp.cmp(named, namesake, shallow=False):
        cause = f"names {quoted(names[0].value)}, but {namesake.name} lies beside it too"
        names[0].refuse(cause, "Pass the one that the game loads as --image")
    return named or namesake or _refuse_absent(names[0], "pass --image")


def _named(names: Sequence[Field]) -> Path | None:
    """The first file that one of these names means."""
    folder = names[0].file.parent
    spellings = [spelling for name in names for spelling in _spellings(name.text())]
    for spelling in chain(spellings, _lookalikes(folder, spellings)):
        if os.path.isfile(path := joined(str(folder), spelling)):
            return Path(path)
    return None


def _refuse_absent(name: Field, otherwise: str) -> NoReturn:
    cause = f"names {quoted(name.value)}, which is not there"
    name.refuse(cause, f"Put that file beside the descriptor, or {otherwise}")


def _spellings(name: str) -> Iterator[str]:
    """A name may be a URL, or a path on its author's machine, of which only the end is of use."""
    name = name.encode(errors="replace").decode()
    for spelling in (name, unquote(name.partition("?")[0])):
        path = PureWindowsPath(spelling)  # which takes either slash
        if not path.anchor:
            yield path.as_posix()
        yield path.name


def _lookalikes(folder: Path, spellings: Sequence[str]) -> Iterator[str]:
    """The names in a folder that Windows or macOS, where the atlas was made, would have found."""
    wanted = set(map(folded, spellings))
    with suppress(OSError):
        yield from sorted(n for n in map(from_disk, os.listdir(folder)) if folded(n) in wanted)
