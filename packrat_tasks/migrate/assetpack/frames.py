"""The settings that give an atlas AssetPack's frames, under its names."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from packrat_tasks.base.names import joined
from packrat_tasks.migrate.assetpack.choices import Choices
from packrat_tasks.migrate.assetpack.old_outputs import Sheet
from packrat_tasks.migrate.assetpack.options import Config
from packrat_tasks.migrate.assetpack.tree import TAG, Folder, tags_in, without_tags
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.discovery import UNREADABLE_EXTENSIONS, extension_of

_FRAME_NUMBER = r"[-_]?[0-9]+$"


def frame_settings(
    folder: Folder, full: str, config: Config, sheets: Sequence[Sheet], choices: Choices
) -> dict[str, Any]:
    old = {frame for sheet in sheets for frame in sheet.frames}
    keeps_tags = config.is_version_0 or any(map(tags_in, old))
    paths = [path if keeps_tags else without_tags(path) for path in folder.pictures]
    has_extensions = any(name.endswith((".png", ".jpg", ".gif")) for name in old)
    is_bare = choices.take("removeFileExtension", False, not has_extensions if old else None)
    seen = None
    if old and any("/" in path for path in paths):
        seen = "relative" if any("/" in name for name in old) else "short"
    style = choices.take("nameStyle", "short" if config.is_preset else "relative", seen)

    table: dict[str, Any] = {}
    if unpacked := _unpacked(folder):
        table["exclude"] = unpacked
        choices.note("other files", "carried over", f"{', '.join(unpacked)} stay out, as before")
    if not is_bare:
        table["keep_extension"] = True
    if rename := [[TAG, ""]] * (not keeps_tags) + [["^.*/", ""]] * (style == "short"):
        table["rename"] = rename
    if choices.take("autodetectAnimations", not config.is_version_0):
        _note_animations([posixpath.basename(p) if style == "short" else p for p in paths], choices)
    else:
        table["numbered"] = "off"
    if patches := [posixpath.splitext(p)[0] for p in folder.pictures if p.endswith(".9.png")]:
        match = [name + ".png" * (not is_bare) for name in patches]
        table["sprite"] = [{"match": match, "nine_slice": False}]
    if any("ignore" in tags_in(path) for path in folder.files):
        choices.note("{ignore}", "carried over", "AssetPack packs such files in a {tps} folder too")
    for path in folder.pictures:
        if path.endswith(".gif") and _is_animated(joined(full, path)):
            detail = "AssetPack took its first frame. Packrat takes all, and numbers their names"
            choices.note(path, "unsupported", detail)
    return table


def _unpacked(folder: Folder) -> list[str]:
    """Globs of the art that Packrat would read and AssetPack does not."""
    others = set(folder.files) - set(folder.pictures)
    art = (path for path in others if extension_of(path) in EXTENSIONS | UNREADABLE_EXTENSIONS)
    return sorted({"*" + posixpath.splitext(path)[1] for path in art})


def _note_animations(paths: list[str], choices: Choices) -> None:
    names = (posixpath.splitext(path)[0] for path in paths)
    stems = Counter(re.sub(_FRAME_NUMBER, "", n) for n in names if re.search(_FRAME_NUMBER, n))
    for stem, count in stems.items():
        if count > 1 and stem[-1:] in ("", " ", ".", "/"):
            now = f"`{stem[:-1]}`" if stem else "named after the atlas"
            choices.note("animations", "approximated", f"`{stem}` is now {now}")


def _is_animated(full: str) -> bool:
    """The trial bake reports a file that cannot be read."""
    with suppress(Exception), Image.open(full) as image:
        return bool(getattr(image, "is_animated", False))
    return False
