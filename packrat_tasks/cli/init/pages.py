"""Which images are the pages of atlases and fonts that were packed before."""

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
from packrat_tasks.cli.init.omissions import Omission, Why
from packrat_tasks.cli.init.sizes import size_of
from packrat_tasks.outputs.recognition import is_page
from packrat_tasks.sources.find.discovery import ART, extension_of
from packrat_tasks.unpack.descriptors import read_atlas


def packed_pages(
    root: str, art: Sequence[str], others: Iterable[str]
) -> tuple[dict[str, Omission], dict[str, str]]:
    """The pages among the art, by the other files; and sheets that may be pages, with why."""
    images = _Images(root, art)
    found: dict[str, tuple[str, Descriptor]] = {}
    own = Omission(Why.PAGE, "(Packrat made it)")
    pages = {path: own for path in art if is_page(joined(root, path))}
    cuts: dict[str, dict[str, Descriptor]] = defaultdict(dict)
    for path in sorted(others):
        if descriptor := read_descriptor(joined(root, path)):
            for page in images.named_by(path, descriptor):
                if descriptor.cut:
                    cuts[page][path] = descriptor
                else:
                    found.setdefault(page, (path, descriptor))

    doubts = {}
    for page, regions in cuts.items():
        path, frames = min(regions), [region.frames[0] for region in regions.values()]
        if 2 * sum(images.has_copy(region, page) for region in regions.values()) >= len(regions):
            found.setdefault(page, (path, Descriptor([page], frames)))
        else:
            doubts[page] = f"a packed page, as {path} cuts a region from it"

    loose = {_plain(path) for path in art if path not in found and path not in pages}
    sources = {stem_of(path): path for path in art if is_aseprite(path)}
    animated = set(map(_plain, sources.values()))
    for page, (path, descriptor) in found.items():
        frames = list(map(_plain, descriptor.frames))
        if page in pages or list(map(_unnumbered, frames)) == [_unnumbered(_plain(page))]:
            continue  # An image that is the one sprite in its descriptor is loose art.
        source = sources.get(stem_of(page))
        if source and is_export_of(root, page, source):
            pages[page] = Omission(Why.SAME, f"({source} wins: this is its sheet)")
        elif not source and all(f in loose or _unnumbered(f) in animated for f in frames):
            pages[page] = Omission(Why.PAGE, f"({path} describes it)")
        else:
            differs = f"it differs from {source}; " if source else ""
            pages[page] = Omission(Why.ONLY_COPY, f"({differs}{_way_out(root, path, page)})")
    return pages, doubts


def _way_out(root: str, descriptor: str, page: str) -> str:
    try:
        read_atlas(Path(joined(root, descriptor)))
    except PackratError:
        return f"{descriptor} describes it"
    return f"to bake them, run `{shlex.join(['packrat', 'unpack', descriptor, stem_of(page)])}`"


class _Images:
    """Looks up a name as a descriptor made on another system may have spelled it."""

    def __init__(self, root: str, art: Sequence[str]) -> None:
        self._root = root
        self._paths = {path: path for path in art if not is_aseprite(path)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_sprite: dict[str, list[str]] = defaultdict(list)
        for path in art:
            self._by_sprite[_plain(path)].append(path)
        for path in list(self._paths):
            self._paths.setdefault(folded(path), path)
            self._by_name[posixpath.basename(path)].append(path)
            self._by_stem[stem_of(path)].append(path)

    def at(self, path: str) -> str | None:
        return self._paths.get(path) or self._paths.get(folded(unquote(path)))

    def has_copy(self, region: Descriptor, page: str) -> bool:
        """Whether other art has the name and the size of a region."""
        namesakes = (path for path in self._by_sprite[_plain(region.frames[0])] if path != page)
        return any(size_of(joined(self._root, path)) == region.cut for path in namesakes)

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
        sprites = set(map(_plain, descriptor.frames))
        for page in next(filter(None, choices), []):
            if descriptor.size:
                if descriptor.size == size_of(joined(self._root, page)):
                    yield page
            elif _plain(page) not in sprites:
                yield page


def _beside(path: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))


def _plain(name: str) -> str:
    """A file's or a frame's name without its folders and its extension."""
    name = posixpath.basename(name)
    return folded(stem_of(name) if extension_of(name) in ART else name)


def _unnumbered(name: str) -> str:
    return re.sub(r"[-_ .]*[0-9]+$", "", name)
