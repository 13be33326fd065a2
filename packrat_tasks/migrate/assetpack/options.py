"""Finds AssetPack's config, and reads the options that bear on atlases."""

import os
import posixpath
import re
from collections.abc import Iterator
from glob import glob
from typing import Any, NamedTuple

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import joined
from packrat_tasks.base.text import BadTextError, read_text
from packrat_tasks.migrate.assetpack.literals import COMPUTED, OTHERS, Script, as_object

_PLACES = (".assetpack*", "assetpack*", "*/*assetpack*", "vite.config*", "webpack*")
_LARGEST_CONFIG = 1 << 20


class Config(NamedTuple):
    """Options that the file leaves out are missing, and those that it works out are COMPUTED."""

    file: str | None
    top: dict[str, Any]  # `entry`, `output`, `ignore`, `assetSettings`
    options: dict[str, Any]  # those of the pipes, in one table; with OTHERS if some are hidden
    is_preset: bool  # whether it uses `pixiPipes`
    is_version_0: bool = False
    has_plugin: bool = False  # whether it calls Packrat's

    def path(self, key: str) -> str | None:
        value = self.top.get(key)
        return posixpath.normpath(value.replace("\\", "/")) if isinstance(value, str) else None


def read_config(root: str) -> Config:
    for file, text in _scripts(root):
        try:
            script = Script(text)
            if top := script.object_with("entry", "pipes"):
                has_plugin = script.options_of("withPackrat") is not None
                return _config(file, script, top)._replace(has_plugin=has_plugin)
        except RecursionError:
            cause, fix = "it is nested too deeply to read", "Check that it is AssetPack's config"
            raise PackratError([Problem(file, cause, fix)]) from None
    return Config(None, {}, {OTHERS: COMPUTED}, is_preset=True)


def _scripts(root: str) -> Iterator[tuple[str, str]]:
    for path in (p for place in _PLACES for p in sorted(glob(place, root_dir=root))):
        if re.search(r"\.[cm]?[jt]s$", path) and not path.startswith("node_modules"):
            try:
                text = read_text(joined(root, path), _LARGEST_CONFIG, "replace")
            except FileNotFoundError:  # a broken link
                continue
            except BadTextError as error:
                raise PackratError([error.problem(path)]) from None
            if "@assetpack/" in text or path.startswith(".assetpack."):
                yield path.replace(os.sep, "/"), text


def _config(file: str, script: Script, top: dict[str, Any]) -> Config:
    if (preset := script.options_of("pixiPipes")) is not None:
        options = packer_options(preset.get("texturePacker"))
        options |= {k: preset[k] for k in ("cacheBust", "compression", OTHERS) if k in preset}
        if "resolutions" in preset:
            own = as_object(options.get("resolutions"))
            options["resolutions"] = as_object(preset["resolutions"]) | own
        options |= _manifest_options(as_object(preset.get("manifest")))
        return Config(file, top, options, is_preset=True)
    if (packer := script.options_of("texturePacker", "pixiTexturePacker")) is None:
        return Config(file, top, {OTHERS: COMPUTED}, is_preset=True)
    compression = script.options_of("texturePackerCompress")
    manifest = script.options_of("pixiManifest")
    options = packer_options(packer) | _manifest_options(manifest or {})
    options["cacheBust"] = script.options_of("cacheBuster") is not None
    options["compression"] = False if compression is None else compression
    return Config(file, top, options, is_preset=False, is_version_0="pipes" not in top)


def packer_options(value: object) -> dict[str, Any]:
    """Those of the texture packer's pipe, in one table."""
    given = as_object(value)
    inner = ("texturePacker", "resolutionOptions")
    options = {key: value for key, value in given.items() if key not in inner}
    for key in inner:
        options |= as_object(given.get(key))
    return options


def _manifest_options(given: dict[str, Any]) -> dict[str, Any]:
    return {key if key == OTHERS else f"manifest.{key}": value for key, value in given.items()}
