"""The mesh step: a mesh for each mask, cached under the mask's hash and the number of corners."""

import json

from packrat_tasks.bake.tools import Tools
from packrat_tasks.cache.keys import step_key
from packrat_tasks.meshes.masks import Mask
from packrat_tasks.model.geometry import Mesh
from packrat_tasks.model.maps import JOINER
from packrat_tasks.model.settings import Variant
from packrat_tasks.sources.read.reader import Art, Reader
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName, mesh_corners


def with_meshes(art: Art, variant: Variant, reader: Reader, tools: Tools) -> Art:
    by_name, pictures = SpriteSettingsByName(variant.settings), {}
    for source, info in art.infos.items():
        if corners := mesh_corners(by_name.of(source, info), info):
            for frame in info.frames:
                pictures[frame.mask, corners] = frame.picture.partition(JOINER)[0]
    prefix = step_key("mesh", ())
    keys = {(mask, corners): f"{prefix}/{mask}/{corners}" for mask, corners in pictures}
    stored = tools.cache.get_many(keys.values())
    meshes = {wanted: _loaded(stored[key]) for wanted, key in keys.items() if key in stored}
    if missing := [wanted for wanted in keys if wanted not in meshes]:
        masks = reader.take_masks({mask: pictures[mask, corners] for mask, corners in missing})
        requests = [(masks[mask], corners) for mask, corners in missing]
        made = tools.workers.map("meshing", _fit, requests, "locked")
        for wanted, mesh in zip(missing, made, strict=True):
            tools.cache.put_json(keys[wanted], mesh)
            meshes[wanted] = mesh
    return art._replace(meshes=meshes, work=art.work._replace(decoded=frozenset(reader.decoded)))


def _fit(request: tuple[Mask, int]) -> Mesh:
    from packrat_tasks.meshes.fit import fit_mesh

    return fit_mesh(*request)


def _loaded(value: bytes) -> Mesh:
    corners, triangles = json.loads(value)
    return Mesh(tuple(map(tuple, corners)), tuple(map(tuple, triangles)))
