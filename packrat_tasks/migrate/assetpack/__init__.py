"""Reads an AssetPack tree. AssetPack goes on making all that is not an atlas."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import from_disk, is_below, joined, relative
from packrat_tasks.migrate.assetpack.atlases import Atlases
from packrat_tasks.migrate.assetpack.literals import COMPUTED, OTHERS
from packrat_tasks.migrate.assetpack.options import Config, read_config
from packrat_tasks.migrate.assetpack.tree import Tree, tags_in, without_tags
from packrat_tasks.migrate.records import Finding, Imported
from packrat_tasks.model.settings import BUNDLES_FILE, DEFAULT_OUTPUT

PLUGIN = "packrat-assetpack.mjs"
_TYPES = "packrat-assetpack.d.mts"
_USUAL_OUTPUT = "public/assets"
_KINDS = {
    "audio": ".aac .flac .m4a .mp3 .ogg .opus .wav",
    "loose images": ".avif .gif .jpeg .jpg .png .svg .webp",
    "fonts": ".fnt .otf .ttf .woff .woff2",
    "video": ".mov .mp4 .webm",
}
_EXAMPLES = 3


def read_tree(folder: str, root: str) -> Imported:
    """`folder` may be AssetPack's `entry`, a part of it, or the project. Raises PackratError."""
    config, full = read_config(root), os.path.abspath(joined(root, folder))
    entry = _entry(config, root, full)
    tree = Tree(root, entry, config)
    chosen = [f for f in tree.folders if is_below(_full(root, f"{entry}/{f.path}"), full)]
    if not (folders := [each for each in chosen if each.pictures]):
        cause = "no folder in it has {tps} in its name and pictures inside"
        fix = "Name AssetPack's `entry` folder or a .tps file, or run `packrat init` for plain art"
        raise PackratError([Problem(folder, cause, fix)])
    output, guesses = _output(config, root)
    reader = Atlases(root, entry, output, config, tree)
    atlases = [reader.read(each) for each in folders]
    firsts: dict[str, str] = {}
    for atlas in atlases:
        if (first := firsts.setdefault(atlas.name, atlas.origin)) != atlas.origin:
            cause = f"it and {first} would both be the atlas `{atlas.name}`"
            raise PackratError([Problem(atlas.origin, cause, "Rename one of them")])
    names = (PLUGIN, _TYPES) if (config.file or "").endswith("ts") else (PLUGIN,)
    return Imported(
        [atlas._replace(findings=[*atlas.findings, *guesses]) for atlas in atlases],
        top={"output": output, "bundles": "pixi"},
        left=list(_left(tree)),
        files={name: (files(__package__) / name).read_bytes() for name in names},
        steps=_steps(config, output, reader.manifest),
    )


def _entry(config: Config, root: str, folder: str) -> str:
    """The folder from which names count. It has no tags itself."""
    entry = _full(root, config.path("entry") or folder)
    if not (is_below(folder, entry) or is_below(entry, folder)):
        entry = folder
    if not config.path("entry") or entry == folder:
        while entry != root and tags_in(relative(entry, root)):
            entry = os.path.dirname(entry)
    if not config.path("entry") and entry == root:  # Outputs and code lie beside the tree.
        tops = {each.path.partition("/")[0] for each in Tree(root, ".", config).folders}
        if len(tops) == 1 and not tags_in(top := tops.pop()):
            return top
    return from_disk(relative(entry, root))


def _output(config: Config, root: str) -> tuple[str, list[Finding]]:
    """AssetPack's own output folder, and the guesses about the config as a whole."""
    output, guesses = config.path("output"), []
    if output is None:
        is_web = config.file or os.path.isdir(joined(root, _USUAL_OUTPUT))
        output = _USUAL_OUTPUT if is_web else DEFAULT_OUTPUT
        if config.file and config.file.startswith(".") and config.top.keys() <= {"entry", "pipes"}:
            output = "dist"
        detail = f'no config gives it plainly; guessed "{output}". It must be AssetPack\'s'
        guesses.append(Finding("output", "approximated", detail))
    if not is_below(os.path.realpath(_full(root, output)), os.path.realpath(root)):
        cause = f"its output folder, {output}, lies outside this project"
        fix = "Point its `output` into the project for the import, and change both configs after it"
        raise PackratError([Problem(config.file or output, cause, fix)])
    for key in ("ignore", "assetSettings"):
        if _is_computed(config.top.get(key)):
            guesses.append(Finding(key, "approximated", "only its plain values were read"))
    return from_disk(relative(_full(root, output), root)), guesses


def _is_computed(value: object) -> bool:
    if isinstance(value, dict):
        return OTHERS in value or _is_computed([*value.values()])
    return any(map(_is_computed, value)) if isinstance(value, list) else value is COMPUTED


def _left(tree: Tree) -> Iterator[str]:
    """A line for each kind of file that is in no atlas."""
    paths = [posixpath.splitext(without_tags(path)) for path in tree.others]
    spine = {stem for stem, extension in paths if extension in (".atlas", ".skel")}
    by_kind: dict[str, list[str]] = defaultdict(list)
    for stem, extension in paths:
        kinds = (kind for kind, listed in _KINDS.items() if extension.lower() in listed.split())
        by_kind["Spine" if stem in spine else next(kinds, "other files")].append(stem + extension)
    for kind, listed in sorted(by_kind.items()):
        more = f" and {len(listed) - _EXAMPLES:,} more" * (len(listed) > _EXAMPLES)
        yield f"{kind}: {', '.join(listed[:_EXAMPLES])}{more}"


def _steps(config: Config, output: str, manifest: str) -> list[str]:
    if config.has_plugin:
        return ["Run AssetPack, so that its manifest lists these atlases."]
    file = config.file or "AssetPack's config"
    way_up = "../" * file.count("/") or "./"
    options = f", {{ manifest: {manifest!r} }}" * config.is_version_0
    steps = [
        f"To have AssetPack run Packrat and list its atlases, wrap the settings in {file}:",
        f"    import withPackrat from '{way_up}{PLUGIN}';",
        f"    withPackrat({{ entry: ... }}{options})",
    ]
    if config.file is None:
        return [f"Pixi can load the atlases' bundles from {output}/{BUNDLES_FILE}.", *steps]
    return [
        *steps,
        "Then run AssetPack. It replaces the old atlases, even without --replace.",
        "Until then, the manifest that the game loads lists the old files.",
    ]


def _full(root: str, path: str) -> str:
    return os.path.abspath(joined(root, path))
