"""Guessing, from names and a few small files, which folders of a repository hold its art."""

import os
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from packrat_tasks import globs
from packrat_tasks.cli.files import read_start
from packrat_tasks.names import composed, from_disk, joined, natural
from packrat_tasks.sources.clutter import SCRATCH
from packrat_tasks.sources.discovery import ART, UNREADABLE, extension_of
from packrat_tasks.sources.files import with_evicted

MOST_ENTRIES = 200_000

_ART_FOLDER = re.compile(r"(?i)art(work)?|assets|gfx|graphics|images|img|sprites|textures")
# `build` or `target` may well be art, but only below a folder of art.
_NEVER_ART = re.compile(r"(?i)node_modules|bower_components|site-packages|__\w+__|screen_?shots?")
_SELDOM_ART = re.compile(
    r"(?i)(cmake-)?build([-_].*)?|dist|out|target|bin|obj|exports?|coverage|htmlcov|te?mp|venv"
    r"|docs?|documentation|_site|tests?|vendor|third[-_]?party|external|_?deps|addons|cocos2d"
    r"|(mipmap|drawable)(-.*)?|.*\.(xcassets|iconset)"
    r"|ios|lwjgl3?|proj\..*|src-tauri"  # launchers, with their icons
)
_MARKS_OF_TOOLS = {"pyvenv.cfg", "conda-meta", "CMakeCache.txt", "CACHEDIR.TAG"}
_NO_SPRITE = re.compile(r"(?i)screen[-_ ]?shot|favicon|apple-touch-icon|android-chrome|ic_launcher")
_NO_SPRITE_AT_TOP = re.compile(r"(?i)icon|logo|banner|cover|preview|demo|splash")
_DESCRIPTORS = ("json", "xml", "plist", "atlas", "fnt", "tpsheet")
_DESCRIBES = re.compile(
    rb'"(frames|textures|xxh128)"\s*:|<TextureAtlas|<key>frames<|<font>|^\s*(size:|info face)',
    re.MULTILINE,
)


class Trove(NamedTuple):
    """A folder of art, or the loose files at the top. Paths count from the repository."""

    folder: str  # "" at the top
    art: list[str]
    left_out: dict[str, str]  # why, for each file or folder in it that is not to be baked


class Survey:
    """Walks breadth first, so that giving up on a huge repository loses only its depths."""

    def __init__(self, root: str, output: str) -> None:
        self._root, self._output = root, output
        self._ignored = globs.matcher(tuple(_ignored_by_git(root)))
        self._art: list[str] = []
        self._left_out: dict[str, str] = {}
        waiting, entries = deque([""]), 0
        while waiting and entries < MOST_ENTRIES:
            folder = waiting.popleft()
            files, folders = self._listing(folder)
            entries += len(files) + len(folders)
            if folder and not _MARKS_OF_TOOLS.isdisjoint(files + folders):
                self._left_out[folder] = "not art"
                continue
            self._judge_files(folder, files)
            waiting += self._judge_folders(folder, folders)
        self.complete = not waiting

    def troves(self) -> list[Trove]:
        """One for each folder at the top that has art, the fullest first."""
        by_top: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._art, key=natural):
            by_top[path.partition("/")[0] if "/" in path else ""].append(path)
        homes = ((_home(art) if top else "", art) for top, art in by_top.items())
        troves = [Trove(home, art, self._left_out_of(home)) for home, art in homes]
        return sorted(troves, key=lambda trove: (-len(trove.art), trove.folder))

    def _left_out_of(self, home: str) -> dict[str, str]:
        def is_inside(path: str) -> bool:
            if home:
                return path.startswith(f"{home}/")
            return "/" not in path and extension_of(path) in ART

        return {path: why for path, why in self._left_out.items() if is_inside(path)}

    def _listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of files and of folders. Only links at the top are followed: none can loop."""
        files: list[str] = []
        folders: list[str] = []
        try:
            with os.scandir(joined(self._root, folder)) as items:
                for item in items:
                    is_folder = item.is_dir(follow_symlinks=not folder)
                    (folders if is_folder else files).append(from_disk(item.name))
        except OSError:
            self._left_out[folder] = "cannot be listed"
        return _visible(with_evicted(files)), sorted(_visible(folders))

    def _judge_folders(self, parent: str, names: list[str]) -> Iterator[str]:
        among_art = any(map(_ART_FOLDER.fullmatch, parent.split("/")))
        for name in names:
            path = posixpath.join(parent, name)
            if path == self._output or (not parent and self._leads_back(name)):
                continue
            doubtful = _SELDOM_ART.fullmatch(name) or self._ignored.match(composed(path))
            vouched_for = among_art or _ART_FOLDER.fullmatch(name)
            if _NEVER_ART.fullmatch(name) or (doubtful and not vouched_for):
                self._left_out[path] = "not art"
            else:
                yield path

    def _leads_back(self, name: str) -> bool:
        """Whether this is a link to a folder of the repository, or to one that holds it."""
        link = joined(self._root, name)
        root, target = (os.path.join(os.path.realpath(path), "") for path in (self._root, link))
        return os.path.islink(link) and (root.startswith(target) or target.startswith(root))

    def _judge_files(self, folder: str, names: list[str]) -> None:
        kinds = {name: name.rpartition(".")[2].lower() for name in names if "." in name}
        images = sorted((name for name, kind in kinds.items() if kind in ART), key=_preference)
        descriptors = defaultdict(list)
        for name, kind in kinds.items():
            if kind in UNREADABLE:
                self._left_out[posixpath.join(folder, name)] = "Packrat cannot read these"
            elif kind in _DESCRIPTORS:
                descriptors[name.partition(".")[0]].append(posixpath.join(folder, name))

        stems: set[str] = set()
        for name in images:
            path, stem = posixpath.join(folder, name), composed(name.rpartition(".")[0])
            if _NO_SPRITE.match(name) or (not folder and _NO_SPRITE_AT_TOP.match(name)):
                self._left_out[path] = "not art"
            elif descriptors and self._is_page(name, descriptors):
                self._left_out[path] = "already packed"
            elif stem in stems:
                self._left_out[path] = "another file has the same name"
            else:
                stems.add(stem)
                self._art.append(path)

    def _is_page(self, image: str, descriptors: dict[str, list[str]]) -> bool:
        """Whether an atlas or a font of that name, with or without a page's number, names it."""
        stem = image.partition(".")[0]
        for key in {stem, re.sub(r"[-_]?[0-9]+$", "", stem)} & descriptors.keys():
            for path in descriptors[key]:
                text = read_start(joined(self._root, path))
                if image.encode(errors="replace") in text and _DESCRIBES.search(text):
                    return not _is_aseprite(image)
        return False


def _visible(names: list[str]) -> list[str]:
    return [name for name in names if not name.startswith(SCRATCH)]


def _is_aseprite(name: str) -> bool:
    return extension_of(name) in ("ase", "aseprite")


def _preference(name: str) -> tuple[bool, bool, str]:
    """Of files with one name, the first is taken for the original and the others for exports."""
    return not _is_aseprite(name), extension_of(name) != "png", name


def _home(art: list[str]) -> str:
    """The folder that holds all this art or, as more may come, the nearest one named for art."""
    parts = posixpath.commonpath(list({posixpath.dirname(path) for path in art})).split("/")
    named = [depth for depth, part in enumerate(parts, 1) if _ART_FOLDER.fullmatch(part)]
    return "/".join(parts[: max(named, default=len(parts))])


def _ignored_by_git(root: str) -> Iterator[str]:
    """Globs for the top `.gitignore`. One that ignores all, and then excepts some, says nothing."""
    lines = read_start(joined(root, ".gitignore")).decode("utf-8-sig", "replace").splitlines()
    for line in (line.strip().rstrip("/") for line in lines):
        if line.strip("/*") and not line.startswith(("#", "!")):
            yield line.lstrip("/") if "/" in line else f"**/{line}"
