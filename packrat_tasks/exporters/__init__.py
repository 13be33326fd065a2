"""The table of formats. Each has a module, which is imported only when an atlas uses it."""

from importlib import import_module

from packrat_tasks.exporters.base import Exporter, Input
from packrat_tasks.model.settings import Recipe, Settings, Variant
from packrat_tasks.outputs.paths import EditionPaths, OutputPaths

FORMATS = {
    "json-array": "formats.json_array",
    "json-hash": "formats.json_hash",
    "aseprite": "formats.aseprite",
    "c": "formats.c_header",
    "cocos2d": "formats.cocos2d",
    "css": "formats.css",
    "defold": "formats.defold",
    "exojs": "formats.exojs",
    "godot": "formats.godot",
    "libgdx": "formats.libgdx",
    "lua": "formats.lua",
    "packrat": "formats.packrat",
    "phaser": "formats.phaser",
    "pixi": "formats.pixi",
    "python": "formats.python",
    "starling": "formats.starling",
    "template": "custom.template",
    "tiled": "formats.tiled",
    "typescript": "formats.typescript",
    "unity": "formats.unity",
}


def exporter(name: str) -> Exporter:
    """A format of Packrat's or, failing that, of a plugin's."""
    if name not in FORMATS:
        from packrat_tasks.exporters.custom import plugins

        return plugins.load(name)
    found: Exporter = import_module(f"{__name__}.{FORMATS[name]}").EXPORTER
    return found


def output_paths(recipe: Recipe) -> OutputPaths:
    suffixes, with_parts, common = list[str](), list[str](), list[str]()
    for choice in recipe.settings.formats:
        chosen = exporter(choice.name)
        (common if chosen.is_common else suffixes).extend(choice.suffixes)
        with_parts += choice.suffixes if chosen.parts and chosen.uses_parts(choice) else ()
    return OutputPaths(recipe, suffixes, with_parts, common)


def editions_of(recipe: Recipe, variant: Variant) -> list[EditionPaths]:
    """The paths of a variant in each of its image types."""
    return [paths for paths in output_paths(recipe).editions if paths.variant == variant.name]


def turns_anticlockwise(settings: Settings) -> bool:
    return any(exporter(choice.name).turn == "anticlockwise" for choice in settings.formats)


def inputs(settings: Settings) -> list[Input]:
    """The templates and plugins that an atlas's formats use."""
    values = (value for choice in settings.formats for value in choice.options.values())
    return [value for value in values if isinstance(value, Input)]


def by_content(settings: Settings) -> Settings:
    """The settings with each input's digest in its place, and so with no path."""
    if not inputs(settings):
        return settings

    def plain(options: dict[str, object]) -> dict[str, object]:
        return {k: v.digest if isinstance(v, Input) else v for k, v in options.items()}

    formats = (choice._replace(options=plain(choice.options)) for choice in settings.formats)
    return settings._replace(formats=tuple(formats))
