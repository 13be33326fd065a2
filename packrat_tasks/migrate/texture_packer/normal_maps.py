"""Normal maps: which sprites they are, and where their pages go."""

import posixpath
import re

from packrat_tasks.migrate.texture_packer.file_names import FileNames, pattern_of
from packrat_tasks.migrate.texture_packer.old_atlas import OldAtlas
from packrat_tasks.migrate.texture_packer.sprites import Sprite
from packrat_tasks.migrate.texture_packer.translation import Translation

_KEYS = "packNormalMaps normalMapSuffix normalMapFilter autodetectNormalMaps"
_USUAL_SUFFIXES = ("_n", "-n", "_normal", "-normal", "_N", "_nrm", "_norm", "_normals")


def set_normal_maps(
    work: Translation, sprites: list[Sprite], names: FileNames, old: OldAtlas
) -> tuple[list[Sprite], OldAtlas]:
    """The sprites that are no maps, and the old atlas with its maps' pages."""
    if not work.get("packNormalMaps", False):
        work.pass_over(f"{_KEYS} normalMapSheetFileName", "no normal maps are packed")
        return sprites, old
    keep_extension = work.settings["keep_extension"]
    stems = {s: posixpath.splitext(s.name)[0] if keep_extension else s.name for s in sprites}
    known = set(stems.values())

    def maps(pattern: str) -> set[str]:
        return known & {pattern.replace("{name}", stem) for stem in known}

    pattern = max(_patterns(work), key=lambda pattern: len(maps(pattern)))
    if not (found := maps(pattern)):
        fix = "Name each like its sprite with `_n` added, or turn off Pack with same layout"
        work.refuse("it packs normal maps, but their names do not show which files they are", fix)
    work.carry(_KEYS, maps={"normal": pattern})
    suffix = _page_suffix(work, names)
    work.carry("normalMapSheetFileName", normal_suffix=suffix)
    pages = names.existing(work.root, f"{names.page}{suffix}.png")
    kept = [sprite for sprite in sprites if stems[sprite] not in found]
    return kept, old._replace(pages=[*old.pages, *pages])


def _patterns(work: Translation) -> list[str]:
    """TexturePacker can also tell a map by its colours. Its name then pairs it with a sprite."""
    patterns = ["{name}" + suffix] if (suffix := work.get("normalMapSuffix", "")) else []
    if part := work.get("normalMapFilter", "").replace("\\", "/"):
        patterns += [part.strip("/") + "/{name}", part + "{name}", "{name}" + part]
    return patterns + ["{name}" + suffix for suffix in _USUAL_SUFFIXES]


def _page_suffix(work: Translation, names: FileNames) -> str:
    if not (written := work.get("normalMapSheetFileName", "")):
        return "_n"
    path = pattern_of(work, written, None, names.variants)
    if found := re.fullmatch(rf"{re.escape(names.page)}([-_.][\w.-]*[A-Za-z])\.png", path):
        return found[1]
    fix = f"Name it like {names.page}_n.png in TexturePacker and in your game"
    work.refuse(f"Packrat cannot write normal maps to {path}, away from their page", fix)
    return "_n"
