"""The settings that give an atlas AssetPack's frames, under its names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from packrat_tasks.base.names import joined
from packrat_tasks.migrate.assetpack.choices import Choices
from packrat_tasks.migrate.assetpack.old_outputs import Sheet
from packrat_tasks.migrate.assetpack.options import Config
from packrat_tasks.migrate.assetpack.tree import PICTURES, TAG, Folder, tags_in, without_tags
from packrat_tasks.sources.decode.types import EXTENSIONS
from packrat_tasks.sources.find.discovery import UNREADABLE_EXTENSIONS, extension_of

_NUMBERED = re.compile(r"(.*?)[-_]?([0-9]+)")


def frame_settings(
    folder: Folder, full: str, config: Config, sheets: Sequence[Sheet], choices: Choices
) -> dict[str, Any]:
    old = {frame for sheet in sheets for frame in sheet.frames}
    keeps_tags = config.is_version_0 or any(map(tags_in, old))
    paths = [path if keeps_tags else without_tags(path) for path in folder.pictures]
    has_extensions = any(name.lower().endswith(PICTURES) for name in old)
    is_bare = choices.take("removeFileExtension", False, not has_extensions if old else None)
    seen = None
    if old and any("/" in path for path in paths):
        seen = "relative" if any("/" in name for name in old) else "short"
    is_clashing = len(set(map(posixpath.basename, paths))) < len(paths)
    is_short = config.is_preset and not (is_clashing and config.file is None)
    style = choices.take("nameStyle", "short" if is_short else "relative", seen)

    table: dict[str, Any] = {}
    if unpacked := _unpacked(folder):
        table["exclude"] = unpacked
        detail = "left out, as AssetPack packs only PNG, JPG and GIF. To bake them, edit `exclude`"
        choices.note(", ".join(unpacked), "approximated", detail)
    if not is_bare:
        table["keep_extension"] = True
    if rename := [[TAG, ""]] * (not keeps_tags) + [["^.*/", ""]] * (style == "short"):
        table["rename"] = rename
    if choices.take("autodetectAnimations", not config.is_version_0):
        names = [posixpath.basename(path) if style == "short" else path for path in paths]
        if listed := _odd_animations(names, is_bare, choices):
            table["animations"] = listed
    else:
        table["numbered"] = "off"
    if patches := [path for path in folder.pictures if path.lower().endswith(".9.png")]:
        match = [posixpath.splitext(path)[0] if is_bare else path for path in patches]
        table["sprite"] = [{"match": match, "nine_slice": False}]
    if any("ignore" in tags_in(path) for path in folder.files):
        choices.note("{ignore}", "carried over", "AssetPack packs such files in a {tps} folder too")
    for path in folder.pictures:
        if path.lower().endswith(".gif") and _is_animated(joined(full, path)):
            detail = "AssetPack took its first frame. Packrat takes all, and numbers their names"
            choices.note(path, "unsupported", detail)
    return table


def _unpacked(folder: Folder) -> list[str]:
    """Globs of the art that Packrat would read and AssetPack does not."""
    others = set(folder.files) - set(folder.pictures)
    art = (path for path in others if extension_of(path) in EXTENSIONS | UNREADABLE_EXTENSIONS)
    return sorted({"*" + posixpath.splitext(path)[1] for path in art})


def _odd_animations(files: list[str], is_bare: bool, choices: Choices) -> dict[str, list[str]]:
    """Those whose name Packrat would shorten, such as `walk ` or `walk/`."""
    runs: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for file in files:
        if parts := _NUMBERED.fullmatch(posixpath.splitext(file)[0]):
            runs[parts[1]].append((int(parts[2]), parts[0] if is_bare else file))
    runs = {stem: sorted(run) for stem, run in runs.items() if run[1:]}
    if runs.pop("", None):
        choices.note("animations", "approximated", "one without a name is named after its atlas")
    odd = {stem for stem in runs if stem[-1] in " ./"}
    odd |= runs.keys() & {stem[:-1].rstrip("/") for stem in odd}  # Packrat would join the two.
    if odd:
        detail = "some keep their names by being listed in `animations`, so add new frames there"
        choices.note("animations", "approximated", detail)
    return {stem: [name for _, name in runs[stem]] for stem in sorted(odd)}


def _is_animated(full: str) -> bool:
    """The trial bake reports a file that cannot be read."""
    with suppress(Exception), Image.open(full) as image:
        return bool(getattr(image, "is_animated", False))
    return False
