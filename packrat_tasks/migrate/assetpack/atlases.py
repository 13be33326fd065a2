"""Makes an atlas of each `{tps}` folder, with the files, bundle and names that AssetPack gave."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.migrate.assetpack.choices import Choices
from packrat_tasks.migrate.assetpack.frames import frame_settings
from packrat_tasks.migrate.assetpack.literals import as_object
from packrat_tasks.migrate.assetpack.old_outputs import Sheet, find_sheets, read_manifest
from packrat_tasks.migrate.assetpack.options import Config, packer_options
from packrat_tasks.migrate.assetpack.pages import image_settings, layout_settings, scale_settings
from packrat_tasks.migrate.assetpack.tree import Folder, Tree, asset_settings, without_tags
from packrat_tasks.migrate.records import ImportedAtlas

_LEFT_OPTIONS = ("manifest.output", "manifest.includeMetaData", "fixedResolution", "compression")


class Atlases:
    def __init__(self, root: str, entry: str, output: str, config: Config, tree: Tree) -> None:
        self._root, self._entry, self._output = root, entry, output
        self._config, self._tree = config, tree
        self._names = [without_tags(folder.path) for folder in tree.folders]
        self._stems = [self._stem(name) for name in self._names]
        plain = [*self._names, *map(without_tags, tree.others)]
        self._short_names = Counter(map(posixpath.basename, plain))
        self._bare_names = Counter(posixpath.splitext(posixpath.basename(n))[0] for n in plain)
        given = config.options.get("manifest.output")
        manifest = posixpath.normpath(given) if isinstance(given, str) else "manifest.json"
        is_bare = "/" not in manifest and not config.is_version_0
        self.manifest = f"{output}/{manifest}" if is_bare or not given else manifest
        self._assets = read_manifest(root, self.manifest)

    def read(self, folder: Folder) -> ImportedAtlas:
        source = posixpath.normpath(f"{self._entry}/{folder.path}")
        name, full = without_tags(folder.path), joined(self._root, source)
        if not posixpath.basename(name):
            cause, fix = "it has no name besides its tags", "Put a name before them"
            raise PackratError([Problem(source, cause, fix)])
        sheets = find_sheets(self._root, self._stem(name), self._stems)
        options = dict(self._config.options)
        for table in asset_settings(self._config, folder.path):
            options |= packer_options(as_object(table.get("settings")).get("texture-packer"))
        choices = Choices(options)
        atlas = re.sub(r"^_+|[=*]", "", name) or "sprites"
        table = {
            "sources": [source],
            **self._place_in_manifest(folder, atlas, sheets, choices),
            **scale_settings(folder, sheets, choices),
            **image_settings(folder, full, self._config, sheets, choices),
            **self._file_names(name, atlas, sheets, choices),
            **layout_settings(choices),
            **frame_settings(folder, full, self._config, sheets, choices),
        }
        for tag in sorted(folder.tags):  # The plugin lists them all in the manifest.
            choices.note(f"{{{tag}}}", "carried over", "")
        if choices.peek("addFrameNames", False):
            detail = "the manifest's `data` will lack `frameNames`, so read the sheet's `textures`"
            choices.note("addFrameNames", "unsupported", detail)
        for key in (key for key in choices.unused() if key not in _LEFT_OPTIONS):
            choices.note(key, "unsupported", "it has no effect on Packrat's atlases")
        pages = list(dict.fromkeys(sheet.page for sheet in sheets))
        descriptors = [sheet.path for sheet in sheets]
        return ImportedAtlas(atlas, table, source, choices.findings, descriptors, pages)

    def _stem(self, name: str) -> str:
        """Version 0 gave each atlas a folder."""
        inner = posixpath.basename(name) * self._config.is_version_0
        return posixpath.normpath(f"{self._output}/{name}/{inner}")

    def _file_names(
        self, name: str, atlas: str, sheets: Sequence[Sheet], choices: Choices
    ) -> dict[str, Any]:
        """Packrat's usual names are AssetPack's for one page, and leave room for more."""
        seen = sheets[0].is_hashed if sheets else None
        is_hashed = choices.take("cacheBust", bool(self._config.file), seen)
        table: dict[str, Any] = {"hashed_names": True} if is_hashed else {}
        if is_hashed or self._config.is_version_0:
            detail = "they differ, so the game must find them through the manifest"
            choices.note("file names", "approximated", detail)
        pattern = None
        if any(re.fullmatch(rf"{re.escape(name)}_[0-9]+", other) for other in self._names):
            pattern = "{variant}.{n}" if is_hashed else "{variant}"
        if any(sheet.is_numbered for sheet in sheets) and not is_hashed:
            pattern = "-{n}{variant}"
        if pattern or (atlas != name and not is_hashed):
            path = posixpath.normpath(f"{self._output}/{name}") + (pattern or "{variant}")
            table |= {"page_name": path, "descriptor_name": path}
        return table

    def _place_in_manifest(
        self, folder: Folder, atlas: str, sheets: Sequence[Sheet], choices: Choices
    ) -> dict[str, Any]:
        if "mIgnore" in folder.tags and not self._config.is_version_0:
            return {"bundle": False}
        files = {posixpath.relpath(sheet.path, self._output) for sheet in sheets}
        if asset := next((a for a in self._assets if not files.isdisjoint(a.files)), None):
            bundle, aliases = asset.bundle, asset.aliases
            for option in ("createShortcuts", "trimExtensions", "nameStyle"):
                choices.note(f"manifest.{option}", "carried over", "as in the old manifest")
        else:
            bundle, aliases = self._bundle(folder, choices), self._aliases(folder, choices)
        return {"bundle": bundle} | ({} if aliases == [atlas] else {"asset_names": aliases})

    def _bundle(self, folder: Folder, choices: Choices) -> str:
        style = choices.take("manifest.nameStyle", "short")
        if folder.bundle is None:
            return "default"
        path = without_tags(folder.bundle)
        names = ["default", *(posixpath.basename(without_tags(b)) for b in self._tree.bundles)]
        is_short = style == "short" and names.count(posixpath.basename(path)) == 1
        return posixpath.basename(path) if is_short and not self._config.is_version_0 else path

    def _aliases(self, folder: Folder, choices: Choices) -> list[str]:
        """AssetPack drops a name that two assets would share."""
        name = without_tags(folder.path)
        short = posixpath.basename(name)
        has_shortcuts = choices.take("manifest.createShortcuts", self._config.is_preset)
        is_trimmed = choices.take("manifest.trimExtensions", False)
        counts = self._bare_names if is_trimmed else self._short_names
        names = [name, *[short] * (has_shortcuts and counts[short] == 1)]
        if self._config.is_version_0:
            names[0] = f"{name}/{short}"
            names = [each + ending for each in names for ending in (".json", *[""] * is_trimmed)]
        return list(dict.fromkeys(names))
