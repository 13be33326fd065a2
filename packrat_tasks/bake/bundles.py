"""`bundles.json`, the manifest for PixiJS's `Assets.init`. It is made from the atlases' manifests.

Its `meta` says which config wrote it, and holds a hash of the bundles that shows a later edit.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters import output_paths
from packrat_tasks.exporters.formats.pixi import without_resolution
from packrat_tasks.model.settings import BUNDLES_FILE, Recipe, Workspace
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.ownership import is_own
from packrat_tasks.outputs.paths import EditionPaths
from packrat_tasks.outputs.recognition import has_conflict, is_blank
from packrat_tasks.outputs.writer import writing
from packrat_tasks.pages.encode import CONTAINERS, ENCODERS

_APP = "packrat"
_NEWNESS = {"avif": 2, "webp": 1}  # A browser that reads one type reads all that are older.

Json = dict[str, Any]


class Found(NamedTuple):
    """What lies at the file's path."""

    state: Literal["absent", "own", "edited", "foreign"]
    data: bytes = b""


def change_due(plan: Plan) -> Literal["write", "remove"] | None:
    found = _find(plan.workspace)
    if not plan.workspace.bundles:
        return "remove" if found.state == "own" else None
    return None if found.data == _render(plan, found) else "write"


def write(plan: Plan) -> list[Problem]:
    """Bring the file up to date, and give any warning. Raises PackratError."""
    workspace, folder = plan.workspace, Folder(plan.workspace)
    if plan.atlases and not _for_pixi(plan):
        cause = '`bundles` is "pixi", but no atlas has that format'
        raise PackratError([Problem(workspace.config, cause, 'Add "pixi" to `formats`')])
    fail_on(_shared_names(plan))
    warnings = []
    with writing(workspace, workspace.output) as writer:
        found = _find(workspace)
        data = _render(plan, found)
        if found.data == data:
            return []
        if found.state == "foreign":
            cause = "this project did not write this file, and `bundles` would overwrite it"
            fix = "Move it, choose another `output`, or remove `bundles`"
            raise PackratError([Problem(folder.shown(BUNDLES_FILE), cause, fix)])
        if found.state == "edited":
            warnings.append(folder.rescue(BUNDLES_FILE, digest(found.data), is_edited=True))
        writer.publish(writer.stage(data), BUNDLES_FILE)
    return warnings


def remove(workspace: Workspace, *, dry_run: bool = False) -> bool:
    """Remove the file if it is as this project wrote it, and say whether it was."""
    is_ours = _find(workspace).state == "own"
    if is_ours and not dry_run:
        with writing(workspace, workspace.output) as writer:
            writer.remove(BUNDLES_FILE)
    return is_ours


def _render(plan: Plan, found: Found) -> bytes:
    """After a partial run, an atlas may have files from other settings. It keeps its sources."""
    workspace, folder = plan.workspace, Folder(plan.workspace)
    earlier = _sources_by_atlas(json.loads(found.data)) if found.state == "own" else {}
    assets: dict[str, list[Json]] = {}
    atlases = {}
    for recipe in _for_pixi(plan):
        bundle, aliases = recipe.settings.bundle, recipe.settings.asset_names
        if bundle is False or not (listing := folder.read_manifest(recipe.name + MANIFEST)):
            continue
        files = [file.path for file in listing.files]
        if all(map(output_paths(recipe).role_of, files)):
            sources = list(_sources(recipe, files))
        elif recipe.name in earlier:
            sources = earlier[recipe.name]
        else:
            continue
        asset = {"alias": list(aliases) or recipe.name, "src": sources}
        assets.setdefault(bundle or recipe.name, []).extend([asset] if sources else [])
        atlases[recipe.name] = asset["alias"]
    bundles = [{"name": name, "assets": listed} for name, listed in assets.items()]
    meta: Json = {"app": _APP, "project": workspace.project, "config": workspace.config}
    if atlases != {name: name for name in assets}:
        meta["atlases"] = atlases
    document = {"bundles": bundles, "meta": meta | {"xxh128": _hash(bundles)}}
    return f"{json.dumps(document, indent=2)}\n".encode()


def _aliases_by_atlas(document: Json) -> Json:
    """`meta` lists them only if some atlas does not give its name to its bundle and its asset."""
    usual = {bundle["name"]: bundle["name"] for bundle in document["bundles"]}
    return dict(document["meta"].get("atlases", usual))


def _sources_by_atlas(document: Json) -> dict[str, list[Json]]:
    assets = (asset for bundle in document["bundles"] for asset in bundle["assets"])
    by_alias = {str(asset["alias"]): asset["src"] for asset in assets}
    aliases = _aliases_by_atlas(document).items()
    return {atlas: by_alias.get(str(alias), []) for atlas, alias in aliases}


def _shared_names(plan: Plan) -> Iterator[Problem]:
    """Pixi would give the later atlas for both."""
    owners: dict[str, str] = {}
    for recipe in _for_pixi(plan):
        names = recipe.settings.asset_names or (recipe.name,)
        for name in () if recipe.settings.bundle is False else names:
            if (owner := owners.setdefault(name, recipe.name)) != recipe.name:
                cause = f"Pixi would load both `{owner}` and `{recipe.name}` as `{name}`"
                yield Problem(plan.workspace.config, cause, "Give each its own `asset_names`")


def _for_pixi(plan: Plan) -> list[Recipe]:
    recipes = (r for r in plan.atlases if any(c.name == "pixi" for c in r.settings.formats))
    return sorted(recipes, key=lambda recipe: recipe.name)


def _sources(recipe: Recipe, files: Sequence[str]) -> Iterator[Json]:
    """The largest variant comes first, as Pixi takes the first if no resolution matches.

    Pixi narrows by format before resolution, so it would pass over a variant that lacks the best
    format. Such a variant lists its file of an older type under that format too. No type for the
    GPU stands in for another, as a device may have any of them.
    """
    paths, firsts = output_paths(recipe), _first_descriptors(recipe, files)
    formats = dict.fromkeys(map(_format, paths.editions))
    premultiplies = any(v.settings.alpha == "premultiply" for v in recipe.variants)
    for variant in sorted(recipe.variants, key=lambda variant: -variant.scale):
        own = {_format(e): path for e, path in firsts.items() if e.variant == variant.name}
        for name in formats:
            if chosen := name if name in own else _stand_in(name, own):
                src = quote(own[chosen], safe="/@")
                if chosen in CONTAINERS:  # The address of its page starts with the same folders.
                    src = without_resolution(src)
                source: Json = {"src": src, "format": name, "resolution": variant.scale}
                if premultiplies:  # Pixi hands one source's `data` on to the next that has none.
                    is_done = variant.settings.alpha == "premultiply"
                    mode = "premultiplied-alpha" if is_done else "premultiply-alpha-on-upload"
                    source["data"] = {"textureOptions": {"alphaMode": mode}}
                yield source


def _first_descriptors(recipe: Recipe, files: Sequence[str]) -> dict[EditionPaths, str]:
    """The first page's descriptor links to the others."""
    paths = output_paths(recipe)
    suffix = next(choice.suffix for choice in recipe.settings.formats if choice.name == "pixi")
    roles = ((paths.role_of(path), path) for path in files)
    pages = [(role, path) for role, path in roles if role and role.suffix == suffix]
    pages.sort(key=lambda page: page[0].page or 0, reverse=True)
    return {role.edition: path for role, path in pages}


def _format(edition: EditionPaths) -> str:
    """Pixi knows a page for the GPU by its encoding, which comes before its container."""
    return ENCODERS[edition.image].extension.split(".")[1]


def _stand_in(name: str, own: Iterable[str]) -> str | None:
    """The best of a variant's formats that a browser which reads `name` is sure to read."""
    images = [other for other in own if other not in CONTAINERS]
    older = (other for other in images if _newness(other) <= _newness(name))
    oldest = min(images, key=_newness, default=None) if name in CONTAINERS else None
    return max(older, key=_newness, default=oldest)


def _newness(name: str) -> int:
    return _NEWNESS.get(name, 0)


def _hash(bundles: object) -> str:
    return digest(json.dumps(bundles, sort_keys=True).encode())


def _find(workspace: Workspace) -> Found:
    full_path, data = Folder(workspace).full(BUNDLES_FILE), b""
    if not os.path.lexists(full_path):
        return Found("absent")
    with suppress(OSError, ValueError, LookupError, TypeError):
        data = read_output(full_path)
        if has_conflict(data) and f'"app": "{_APP}"'.encode() in data:
            return Found("edited", data)
        if is_blank(full_path):  # A power cut can do that.
            return Found("absent")
        document = json.loads(data)
        if document["meta"]["app"] == _APP and _is_from_here(workspace, document):
            is_intact = document["meta"]["xxh128"] == _hash(document["bundles"])
            return Found("own" if is_intact else "edited", data)
    return Found("foreign", data)


def _is_from_here(workspace: Workspace, document: Json) -> bool:
    """Its atlases' manifests know best: they follow a moved project, and tell apart two alike."""
    folder, meta = Folder(workspace), document["meta"]
    paths = filter(folder.contains, (name + MANIFEST for name in _aliases_by_atlas(document)))
    if listings := list(filter(None, map(folder.read_manifest, paths))):
        return all(is_own(workspace, listing, {}) for listing in listings)
    return bool(meta["project"] == workspace.project and meta["config"] == workspace.config)
