"""Finds the images that are pages of already packed atlases and bitmap fonts."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.names import composed, folded, joined
from packrat_tasks.cli.init.descriptors import Descriptor, read_descriptor
from packrat_tasks.cli.init.name_clashes import is_aseprite, is_export_of, stem_of
from packrat_tasks.cli.init.omissions import Omission, Reason, replaced_by
from packrat_tasks.cli.init.sizes import size_of
from packrat_tasks.outputs.recognition import is_page
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.discovery import extension_of
from packrat_tasks.unpack.descriptors import read_atlas


def packed_pages(
    root: str, art: Sequence[str], others: Iterable[str]
) -> tuple[dict[str, Omission], dict[str, str]]:
    """The images that are pages, and those that may be, each with the reason."""
    images = _Images(root, art)
    found: dict[str, tuple[str, Descriptor]] = {}
    own = Omission(Reason.PAGE, "(baked by Packrat)")
    pages = {path: own for path in art if is_page(joined(root, path))}
    regions_of: dict[str, dict[str, Descriptor]] = defaultdict(dict)
    for path in sorted(others):
        if descriptor := read_descriptor(joined(root, path)):
            for page in images.named_by(path, descriptor):
                if descriptor.cut:
                    regions_of[page][path] = descriptor
                else:
                    found.setdefault(page, (path, descriptor))

    doubts = {}
    for page, regions in regions_of.items():
        path, frames = min(regions), [region.frames[0] for region in regions.values()]
        if 2 * sum(images.has_copy(region, page) for region in regions.values()) >= len(regions):
            found.setdefault(page, (path, Descriptor([page], frames)))
        else:
            doubts[page] = f"a packed page, since {path} uses a region of it"

    loose = {_bare_name(path) for path in art if path not in found and path not in pages}
    sources = {stem_of(path): path for path in art if is_aseprite(path)}
    animated = set(map(_bare_name, sources.values()))
    for page, (path, descriptor) in found.items():
        frames = list(map(_bare_name, descriptor.frames))
        if page in pages or list(map(_unnumbered, frames)) == [_unnumbered(_bare_name(page))]:
            continue  # An image that is the one sprite in its descriptor is loose art.
        source = sources.get(stem_of(page))
        if source and is_export_of(root, page, source):
            pages[page] = replaced_by(source)
        elif not source and all(f in loose or _unnumbered(f) in animated for f in frames):
            pages[page] = Omission(Reason.PAGE, f"(described by {path})")
        else:
            differs = f"it differs from {source}; " if source else ""
            pages[page] = Omission(Reason.ONLY_COPY, f"({differs}{_unpack_hint(root, path, page)})")
    return pages, doubts


def _unpack_hint(root: str, descriptor: str, page: str) -> str:
    try:
        read_atlas(Path(joined(root, descriptor)))
    except PackratError:
        return f"described by {descriptor}"
    return f"to extract them, run `{shlex.join(['packrat', 'unpack', descriptor, stem_of(page)])}`"


class _Images:
    """Finds the image that a descriptor names, allowing for case, escapes and moved files."""

    def __init__(self, root: str, art: Sequence[str]) -> None:
        self._root = root
        self._paths = {path: path for path in art if not is_aseprite(path)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_sprite: dict[str, list[str]] = defaultdict(list)
        for path in art:
            self._by_sprite[_bare_name(path)].append(path)
        for path in list(self._paths):
            self._paths.setdefault(folded(path), path)
            self._by_name[posixpath.basename(path)].append(path)
            self._by_stem[stem_of(path)].append(path)

    def at(self, path: str) -> str | None:
        return self._paths.get(path) or self._paths.get(folded(unquote(path)))

    def has_copy(self, region: Descriptor, page: str) -> bool:
        """Whether other art has the name and the size of a region."""
        same_name = (path for path in self._by_sprite[_bare_name(region.frames[0])] if path != page)
        return any(size_of(joined(self._root, path)) == region.cut for path in same_name)

    def named_by(self, path: str, descriptor: Descriptor) -> Iterator[str]:
        for written in descriptor.images:
            if written.startswith("res://"):  # from a Godot project, which is some folder above
                inner = written.removeprefix("res://")
                tries = (self.at((top / inner).as_posix()) for top in Path(path).parents)
                yield from islice(filter(None, tries), 1)
                continue
            link = written.replace("\\", "/").partition("?")[0]
            name = posixpath.basename(link)
            if page := self.at(_beside(path, link)) or self.at(_beside(path, name)):
                yield page
            else:
                yield from self._moved(path, name, descriptor)

    def _moved(self, path: str, name: str, descriptor: Descriptor) -> Iterator[str]:
        """A page that was converted, renamed with its descriptor, or put in another folder."""
        own_stem = _beside(path, posixpath.basename(path).partition(".")[0])
        stems = [stem_of(_beside(path, name)) if name else "", stem_of(path), composed(own_stem)]
        stems = stems if descriptor.shares_name else stems[:1]
        elsewhere = self._by_name.get(name, [])
        choices = [*(self._by_stem.get(stem) for stem in stems), [] if elsewhere[1:] else elsewhere]
        sprites = set(map(_bare_name, descriptor.frames))
        for page in next(filter(None, choices), []):
            if descriptor.size:
                if descriptor.size == size_of(joined(self._root, page)):
                    yield page
            elif _bare_name(page) not in sprites:
                yield page


def _beside(path: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))


def _bare_name(name: str) -> str:
    """A file's or a frame's name without its folders and its extension."""
    name = posixpath.basename(name)
    return folded(stem_of(name) if extension_of(name) in EXTENSIONS else name)


def _unnumbered(name: str) -> str:
    return re.sub(r"[-_ .]*[0-9]+$", "", name)
