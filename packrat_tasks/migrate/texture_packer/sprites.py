"""The files that TexturePacker takes as sprites, and the settings that make Packrat take those."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import CauseError
from packrat_tasks.base.names import composed, from_disk, is_below
from packrat_tasks.migrate.texture_packer import pictures
from packrat_tasks.migrate.texture_packer.formats import DataFormat
from packrat_tasks.migrate.texture_packer.globs import escaped
from packrat_tasks.migrate.texture_packer.old_atlas import OldAtlas
from packrat_tasks.migrate.texture_packer.sheets import Sheet
from packrat_tasks.migrate.texture_packer.translation import Translation, is_foreign
from packrat_tasks.sources.decode.types import EXPORT_EXTENSIONS, EXTENSIONS
from packrat_tasks.sources.find.clutter import HIDDEN_PREFIXES, is_clutter
from packrat_tasks.sources.find.discovery import UNREADABLE_EXTENSIONS, extension_of
from packrat_tasks.sources.find.exports import Exports

_READ_BY_TEXTURE_PACKER = frozenset(
    {
        *("png", "jpg", "jpeg", "gif", "bmp", "tga", "tif", "tiff", "webp", "psd", "svg", "svgz"),
        *("swf", "ico", "pbm", "pgm", "ppm", "xbm", "xpm"),
        *("astc", "basis", "dds", "ktx", "ktx2", "zktx", "pkm", "pvr", "pvrtc", "ccz"),
    }
)
_SEEN_BY_PACKRAT = EXTENSIONS | UNREADABLE_EXTENSIONS


class Sprite(NamedTuple):
    name: str  # as rules match it
    path: str


def set_sources(work: Translation, chosen: DataFormat, sheet: Sheet, old: OldAtlas) -> list[Sprite]:
    listed = list(dict.fromkeys(work.found(work.path(each)) for each in sheet.listed))
    missing = [p for p in listed if is_foreign(p) or not os.path.exists(work.on_disk(p))]
    keep_extension = not (chosen.drops_extension or work.get("trimSpriteNames", False))
    keep_folder = work.get("prependSmartFolderName", False)
    ignored = [*(work.found(work.path(p)) for p in work.texts("ignoreFileList")), *_own_pages(old)]
    sprites: list[Sprite] = []
    sources, exclude = list[str](), set[str]()
    for source in (path for path in listed if path not in missing):
        count = len(sprites)
        for below, path in _files(work, source, keep_folder):
            extension = extension_of(path)
            if skipped := next((p for p in ignored if f"{path}/".startswith(f"{p}/")), None):
                exclude.add(escaped(skipped if skipped.startswith("../") else f"/{skipped}"))
            elif extension in _READ_BY_TEXTURE_PACKER:
                name = below if keep_extension else posixpath.splitext(below)[0]
                sprites.append(Sprite(composed(name), path))
            elif extension in _SEEN_BY_PACKRAT:
                exclude.add(f"*{posixpath.splitext(path)[1]}")
        if len(sprites) > count or os.path.isdir(work.on_disk(source)):
            sources.append(source)
            work.settings["allow_empty"] = work.settings.get("allow_empty") or len(sprites) == count
    if missing and not (old.frames and old.frames.keys() <= {sprite.name for sprite in sprites}):
        raise CauseError(f"its sprites are missing: {_some(missing)}", _how_to_recover(old))
    sprites = _readable(work, list(dict.fromkeys(sprites)), old, exclude)
    if not sprites and not work.problems:
        raise CauseError(f"it finds no sprites in {listed[0]}", _how_to_recover(old))
    work.carry_if_empty("fileLists")
    work.carry("fileList fileLists.files", sources=sources)
    _note_changes(work, sheet, missing)
    work.carry("ignoreFileList", exclude=sorted(exclude))
    work.carry("trimSpriteNames", keep_extension=keep_extension)
    work.carry("prependSmartFolderName", keep_folder=keep_folder)
    if keep_folder:
        _name_unnamed_folder(work, sources)
    return sprites


def _note_changes(work: Translation, sheet: Sheet, missing: Sequence[str]) -> None:
    """Git keeps no empty folder, and a project may go on listing what has been deleted."""
    details = []
    if missing:
        details.append(f"without what is gone and was not in the old atlas: {_some(missing)}")
    paths = map(work.path, sheet.listed)
    if respelt := [own for p in paths if composed(own := work.found(p)) != composed(p)]:
        details.append(f"in the letter case on disk, which frames' names follow: {_some(respelt)}")
    if details:
        work.approximate("fileList fileLists.files", "; ".join(details))


def _some(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {len(paths) - 1:,} more" if paths[1:] else "")


def _how_to_recover(old: OldAtlas) -> str:
    path = "".join(old.descriptors[:1])
    path = f'"{path}"' if " " in path else path or "DESCRIPTOR"
    return (
        "Restore them, or correct the paths in the project. If they are lost, "
        f"`packrat unpack {path} FOLDER` cuts them from the old atlas. Then list FOLDER instead"
    )


def _own_pages(old: OldAtlas) -> list[str]:
    """TexturePacker does not pack its own pages, or their normal maps."""
    return [*old.pages, *("_n".join(posixpath.splitext(page)) for page in old.pages)]


def _files(work: Translation, source: str, keep_folder: bool) -> Iterator[tuple[str, str]]:
    """Each file's path from the listed folder, and from the root."""
    top = work.on_disk(source)
    if not os.path.isdir(top):
        yield posixpath.basename(source), source
        return
    name = posixpath.basename(source)
    prefix = f"{name}/" if keep_folder and name not in (".", "..") else ""
    for folder, folders, files in os.walk(top, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = sorted(
            inner
            for inner in folders
            if not (inner.startswith(HIDDEN_PREFIXES) or is_clutter(inner))
            and not is_below(real, os.path.realpath(os.path.join(folder, inner)))
        )
        start = from_disk(os.path.relpath(folder, top)).replace(os.sep, "/")
        for file in sorted(map(from_disk, files)):
            if not file.startswith(HIDDEN_PREFIXES):
                below = posixpath.normpath(f"{start}/{file}")
                yield prefix + below, posixpath.normpath(f"{source}/{below}")


def _readable(
    work: Translation, sprites: list[Sprite], old: OldAtlas, exclude: set[str]
) -> list[Sprite]:
    """Refuse what Packrat would bake otherwise, unless the old atlas shows it was not packed."""
    exports, kept = Exports(work.root), []
    for name, path in sprites:
        extension = extension_of(path)
        if extension not in EXTENSIONS:
            cause, fix = f"Packrat cannot read {path}", "Save it as PNG in its place"
            was_packed = not old.frames or any(each.startswith(name) for each in old.frames)
        elif extension not in EXPORT_EXTENSIONS and (export := exports.beside(path)):
            cause, fix = f"Packrat would bake {export} but not {path}", "Rename or move one of them"
            has_own_name = extension_of(name) == extension  # If not, TexturePacker took one too.
            was_packed = has_own_name and (not old.frames or name in old.frames)
        elif pictures.is_animated(work.on_disk(path)):
            cause = f"{path} is animated, and Packrat would name its frames differently"
            fix, was_packed = "Save the frames that the game uses as PNG files in its place", True
        else:
            kept.append(Sprite(name, path))
            continue
        if was_packed:
            work.refuse(cause, fix)
        exclude.add(escaped(path if path.startswith("../") else f"/{path}"))
    return kept


def _name_unnamed_folder(work: Translation, sources: Sequence[str]) -> None:
    """`keep_folder` adds nothing for `.` and `..`, whose names differ among checkouts."""
    for source in sources:
        if posixpath.basename(source) in (".", ".."):
            if sources[1:]:
                cause = f"names start with that of the folder {source}, which is not in the project"
                work.refuse(cause, "Run the import in the folder above it")
            name = os.path.basename(os.path.abspath(work.on_disk(source)))
            rename = [["^", re.sub(r"\\", r"\\\\", name) + "/"]]
            work.carry("prependSmartFolderName", "as `rename`", keep_folder=False, rename=rename)
