"""An atlas as the page draws it: pages, frames, animations and slices, whatever its formats."""

import json
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from packrat_tasks.bake.partial import describe
from packrat_tasks.base.errors import FileChangedError, PackratError
from packrat_tasks.exporters import output_paths, turns_anticlockwise
from packrat_tasks.model.art import Animation, Sources
from packrat_tasks.model.atlas import Edition, PackedAtlas, Sprite
from packrat_tasks.model.maps import JOINER
from packrat_tasks.model.settings import Settings
from packrat_tasks.preview.events import Json
from packrat_tasks.preview.state import AtlasState
from packrat_tasks.sources.read.map_files import split_off_maps

_CACHE_SIZE = 4


class Descriptions:
    """A small cache. Describing competes with baking, so it is done on request, one at a time."""

    def __init__(self) -> None:
        self._cache: dict[str, tuple[AtlasState, bytes]] = {}  # the most recently used comes last
        self._lock = threading.Lock()

    def get(self, name: str, baked: AtlasState) -> bytes:
        with self._lock:
            entry = self._cache.pop(name, None)
            if entry is None or entry[0] != baked:
                entry = baked, json.dumps(_description(baked), separators=(",", ":")).encode()
            self._cache[name] = entry
            if len(self._cache) > _CACHE_SIZE:
                del self._cache[next(iter(self._cache))]
            return entry[1]


def describe_edition(edition: Edition, settings: Settings) -> Json:
    files = {file.path: file.digest for file in edition.pages}
    sizes = [(page.width, page.height) for page in edition.atlas.pages]
    hashes = {file.path: file.digest for file in edition.maps}
    maps = [[_map(name, to, hashes[to]) for name, to in page.maps] for page in edition.atlas.pages]
    pages = _pages(files, sizes, maps, edition.atlas.premultiplied)
    return pages | _contents(edition.atlas, settings, set())


def _description(baked: AtlasState) -> Json:
    """Lacks `frames` and `animations` if the baked sources can no longer be read."""
    settings = baked.job.recipe.settings
    premultiplied = settings.alpha_of(settings.image[0]) == "premultiply"
    paths = output_paths(baked.job.recipe)
    roles = {path: paths.role_of(path) for path in baked.files}
    first = (paths.editions[0], None)
    pages = {path: baked.files[path] for path, role in roles.items() if role and role[:2] == first}
    maps: dict[int | None, list[Json]] = {r.page: [] for p, r in roles.items() if r and p in pages}
    for choice in baked.job.recipe.settings.maps:
        wanted = first[0], first[0].map_page(choice.name, None).ending
        for path, role in roles.items():
            if role and role[:2] == wanted:
                maps[role.page].append(_map(choice.name, path, baked.files[path]))
    description = _pages(pages, baked.stats.page_sizes, maps.values(), premultiplied)
    if baked.sources is not None:
        with suppress(PackratError, FileChangedError):
            atlas = describe(baked.job, baked.sources, baked.lock)
            description |= _contents(atlas, settings, _edited(baked, baked.sources))
    return description


def _edited(baked: AtlasState, sources: Sources) -> set[str]:
    """The paths of the sources that were edited, or whose maps were."""
    paths = {edit.path for edit in baked.edits}
    for sprite, maps in split_off_maps(sources, baked.job.recipe.settings)[1].items():
        if any(file and file.path in paths for file in maps):
            paths.add(sprite.path)
    return paths


def _map(name: str, path: str, content: str) -> Json:
    return {"name": name, "path": path, "hash": content}


def _pages(
    files: Mapping[str, str],
    sizes: Iterable[Sequence[int]],
    maps: Iterable[list[Json]],
    premultiplied: bool,
) -> Json:
    pages = [
        {"path": path, "hash": content, "width": width, "height": height, "maps": own}
        for (path, content), (width, height), own in zip(files.items(), sizes, maps, strict=False)
    ]
    return {"premultiplied": premultiplied, "pages": pages}


def _contents(atlas: PackedAtlas, settings: Settings, edited: set[str]) -> Json:
    turn = -1 if turns_anticlockwise(settings) else 1
    slices = dict(_slices_by_cel(atlas))
    frames = []
    for sprite in atlas.sprites:
        frame = sprite.frame
        extras = {
            "turned": sprite.turned * turn,  # quarter turns, clockwise
            "mesh": frame.mesh and frame.mesh._asdict() | {"area": frame.mesh.area},
            "pivot": frame.pivot,
            "centre": frame.centre,
            "slices": slices.get(frame.cel),
            "edited": frame.source in edited,
        }
        frames.append(_frame(sprite) | {key: value for key, value in extras.items() if value})
    return {"frames": frames, "animations": list(map(_animation, atlas.animations))}


def _animation(animation: Animation) -> Json:
    return {key: value for key, value in animation._asdict().items() if value != ()}


def _frame(sprite: Sprite) -> Json:
    """Rectangles become `[x, y, width, height]`."""
    frame = sprite.frame
    return {
        "name": frame.full_name,
        "source": frame.source,
        "page": sprite.page,
        "covered": sprite.covered,
        "size": (frame.width, frame.height),
        "box": frame.box,
        "picture": [part[:16] for part in frame.picture.split(JOINER)],
        "duration": frame.duration,
    }


def _slices_by_cel(atlas: PackedAtlas) -> Iterator[tuple[int, list[Json]]]:
    """By cel, because `frame_names = "tag"` can give one cel several frames."""
    for sheet in atlas.sheets:
        if sheet.markup and sheet.markup.slices:
            for number, position in enumerate(sheet.frames):
                keys = ((item.name, item.key_at(number)) for item in sheet.markup.slices)
                shown = [
                    {"name": name, "bounds": key.bounds, "centre": key.center, "pivot": key.pivot}
                    for name, key in keys
                    if key
                ]
                yield atlas.sprites[position].frame.cel, shown
