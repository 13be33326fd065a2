"""AssetPack's tree of sources, with the tags in its names."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from packrat_tasks.base import globs
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import composed, from_disk, is_below, joined
from packrat_tasks.migrate.assetpack.literals import as_object
from packrat_tasks.migrate.assetpack.options import Config

TAG = r"\{[^}]*\}"
PICTURES = (".png", ".jpg", ".gif")


class Folder(NamedTuple):
    """A `{tps}` folder. Paths count from AssetPack's `entry`."""

    path: str
    own_tags: frozenset[str]
    tags: frozenset[str]  # with those of the folders above it
    bundle: str | None  # the nearest `{m}` folder
    files: list[str]  # counted from this folder

    @property
    def pictures(self) -> list[str]:
        """AssetPack takes `A.PNG` too on Windows and macOS."""
        return [path for path in self.files if path.lower().endswith(PICTURES)]


class Tree:
    def __init__(self, root: str, entry: str, config: Config) -> None:
        self.folders: list[Folder] = []
        self.bundles: list[str] = []  # all `{m}` folders
        self.others: list[str] = []  # the files that are in no atlas
        self._entry, self._full, self._config = entry, joined(root, entry), config
        self._search("", frozenset(tags_in(posixpath.basename(entry))), None)

    def _search(self, folder: str, above: frozenset[str], bundle: str | None) -> None:
        for path, is_folder in self._listing(folder):
            own = frozenset(tags_in(posixpath.basename(path)) | self._given_tags(path))
            if "ignore" in own or matches(self._config.top.get("ignore"), path):
                continue
            if not is_folder:
                self.others.append(path)
                continue
            self.bundles += [path] * ("m" in own)
            tags, nearest = above | own, path if "m" in own else bundle
            if "tps" in own and "copy" not in tags:
                files = [file.removeprefix(f"{path}/") for file in self._files(path)]
                self.folders.append(Folder(path, own, tags, nearest, files))
            else:
                self._search(path, tags, nearest)

    def _files(self, folder: str) -> Iterator[str]:
        """AssetPack packs all that is in a `{tps}` folder, whatever `ignore` says."""
        for path, is_folder in self._listing(folder):
            yield from self._files(path) if is_folder else [path]

    def _listing(self, folder: str) -> list[tuple[str, bool]]:
        full = joined(self._full, folder)
        try:
            with os.scandir(full) as items:
                real = os.path.realpath(full)
                return sorted(
                    (posixpath.join(folder, from_disk(item.name)), item.is_dir())
                    for item in items
                    if not item.name.startswith(".")
                    and item.name != "node_modules"
                    and not (item.is_symlink() and is_below(real, os.path.realpath(item)))
                )
        except OSError as error:
            cause, fix = f"cannot be searched ({error.strerror})", "Check its name and permissions"
            raise PackratError([Problem(posixpath.join(self._entry, folder), cause, fix)]) from None

    def _given_tags(self, path: str) -> set[str]:
        tables = (as_object(each.get("metaData")) for each in asset_settings(self._config, path))
        return {tag for table in tables for tag, value in table.items() if value is True}


def asset_settings(config: Config, path: str) -> list[dict[str, object]]:
    """The config's `assetSettings` that apply to a path."""
    listed = config.top.get("assetSettings")
    tables = map(as_object, listed if isinstance(listed, list) else [])
    return [table for table in tables if matches(table.get("files"), path)]


def tags_in(name: str) -> set[str]:
    return {"".join(tag[1:-1].split()).partition("=")[0] for tag in re.findall(TAG, name)}


def without_tags(path: str) -> str:
    return re.sub(TAG, "", path)


def matches(patterns: object, path: str) -> bool:
    listed = patterns if isinstance(patterns, list) else [patterns]
    plain = tuple(each for glob in listed if isinstance(glob, str) for each in _expanded(glob))
    return bool(globs.matcher(plain).match(composed(path)))


def _expanded(glob: str) -> Iterator[str]:
    """`*.{png,jpg}` is two globs, and `{tps}` is plain text."""
    if found := re.search(r"\{([^{}]*,[^{}]*)\}", glob):
        for choice in found[1].split(","):
            yield from _expanded(glob[: found.start()] + choice + glob[found.end() :])
    else:
        yield glob.replace("\\", "")
