"""Descriptors: one module for each format, imported only when an atlas uses it."""

from importlib import import_module

from packrat_tasks.base.errors import Problem
from packrat_tasks.exporters.base import Exporter, Input
from packrat_tasks.model.art import FrameSet
from packrat_tasks.model.settings import FormatChoice, ImageType, Recipe, Settings

FORMATS = {
    "json-array": "json_array",
    "json-hash": "json_hash",
    "aseprite": "aseprite",
    "c": "c_header",
    "cocos2d": "cocos2d",
    "css": "css",
    "exojs": "exojs",
    "godot": "godot",
    "libgdx": "libgdx",
    "lua": "lua",
    "phaser": "phaser",
    "pixi": "pixi",
    "starling": "starling",
    "template": "template",
    "typescript": "typescript",
}


def exporter(name: str) -> Exporter:
    """A format of Packrat's or, failing that, of a plugin's."""
    if name not in FORMATS:
        from packrat_tasks.exporters.custom import plugins

        return plugins.load(name)
    module = "custom.template" if name == "template" else f"formats.{FORMATS[name]}"
    found: Exporter = import_module(f"{__name__}.{module}").EXPORTER
    return found


def edition_formats(settings: Settings, image: ImageType) -> list[FormatChoice]:
    """The formats that each variant has in one image type."""
    return [c for c in settings.formats_for(image) if not exporter(c.name).is_common]


def common_formats(settings: Settings) -> list[FormatChoice]:
    """Those that the atlas has once."""
    return [choice for choice in settings.formats if exporter(choice.name).is_common]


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


def judge(recipe: Recipe, frame_set: FrameSet) -> tuple[list[Problem], list[Problem]]:
    """The errors and the warnings that an atlas's formats have for its frames."""
    from packrat_tasks.exporters.file_names import unportable_files, unwritable_files

    chosen = [(exporter(choice.name), choice) for choice in recipe.settings.formats]
    errors = [p for e, choice in chosen for check in e.errors for p in check(frame_set, choice)]
    files = [f for e, choice in chosen if e.files_below for f in e.files_below(frame_set, choice)]
    errors += unwritable_files(files, recipe.settings)
    return errors, list(unportable_files(files))


def has_only_sheets(settings: Settings) -> bool:
    """Whether sheets are all that says where a sprite lies."""
    chosen = [exporter(choice.name) for choice in settings.formats]
    return {e.writes_sheets for e in chosen if not e.is_common} == {True}
