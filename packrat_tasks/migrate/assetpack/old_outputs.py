"""What AssetPack wrote last. It shows options that its config hides."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from glob import escape, glob
from typing import Any, NamedTuple

from packrat_tasks.base.files import read_file
from packrat_tasks.base.names import joined

_LARGEST_JSON = 64 << 20
_AFTER_NAME = (
    r"(?P<hash>-(?![0-9]{1,3}[@.])[\w-]{3,8}?)??(?P<page>-[0-9]+)?(?:@[0-9.]+x)?"
    r"(?:\.(?P<format>[a-z0-9]+))?\.json"
)
_APPS = ("pixijs/assetpack", "free-tex-packer")


class Sheet(NamedTuple):
    path: str
    page: str
    frames: list[str]
    scale: float
    format: str | None  # `webp` in `ui.webp.json`
    is_hashed: bool
    is_numbered: bool


class Asset(NamedTuple):
    """An entry of the manifest."""

    bundle: str
    aliases: list[str]
    files: list[str]  # counted from AssetPack's output


def find_sheets(root: str, stem: str, other_stems: Collection[str]) -> list[Sheet]:
    """The descriptors whose paths start with this stem. `ui-button.json` may be another atlas's."""
    longer = [other for other in other_stems if other.startswith(stem) and other != stem]
    folder, sheets = posixpath.dirname(stem), []
    pattern = escape(posixpath.basename(stem)) + "*.json"
    for path in (posixpath.join(folder, n) for n in glob(pattern, root_dir=joined(root, folder))):
        parts = re.fullmatch(re.escape(stem) + _AFTER_NAME, path)
        if not parts or any(re.fullmatch(re.escape(s) + _AFTER_NAME, path) for s in longer):
            continue
        with suppress(LookupError, TypeError, ValueError):
            document = _json(root, path)
            meta = document["meta"]
            if any(app in meta["app"] for app in _APPS):
                page = posixpath.normpath(posixpath.join(folder, meta["image"]))
                marks = parts["format"], bool(parts["hash"]), bool(parts["page"])
                sheets.append(
                    Sheet(path, page, [*document["frames"]], float(meta["scale"]), *marks)
                )
    return sorted(sheets, key=lambda sheet: (-sheet.scale, sheet.format != "png", sheet.path))


def read_manifest(root: str, path: str) -> list[Asset]:
    """Nothing, if there is no manifest at this path."""
    with suppress(LookupError, TypeError, AttributeError):
        return list(_assets(_json(root, path)))
    return []


def _assets(manifest: Any) -> Iterator[Asset]:
    """Before version 0.8, the keys were `name` and `srcs`."""
    for bundle in manifest["bundles"]:
        for asset in bundle["assets"]:
            aliases = _as_list(asset.get("alias", asset.get("name")))
            sources = _as_list(asset.get("src", asset.get("srcs")))
            files = [source if isinstance(source, str) else source["src"] for source in sources]
            yield Asset(str(bundle["name"]), list(map(str, aliases)), files)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] * (value is not None)


def _json(root: str, path: str) -> Any:
    with suppress(OSError, ValueError, RecursionError):
        return json.loads(read_file(joined(root, path), _LARGEST_JSON))
    return None
