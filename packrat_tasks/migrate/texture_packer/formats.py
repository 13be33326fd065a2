"""TexturePacker's data formats, and the nearest of Packrat's."""

from typing import Any, NamedTuple

from packrat_tasks.base.errors import CauseError
from packrat_tasks.exporters import exporter
from packrat_tasks.migrate.texture_packer.project_file import SAVE_AGAIN
from packrat_tasks.migrate.texture_packer.translation import SPRITE, Translation


class DataFormat(NamedTuple):
    name: str  # Packrat's
    has_one_file: bool = False  # for all pages
    drops_extension: bool = False  # whatever `trimSpriteNames` says
    trims_evenly: bool = False
    has_pivots: bool = True
    has_nine_slices: bool = True
    difference: str = ""

    def allows(self, setting: str, value: object) -> bool:
        return value in exporter(self.name).limits.get(setting, [value])


_HASH, _ARRAY = DataFormat("json-hash"), DataFormat("json-array")
_COCOS = DataFormat("cocos2d", trims_evenly=True, has_nine_slices=False)
_LIBGDX = DataFormat("libgdx", has_one_file=True, drops_extension=True, has_pivots=False)
_DEFOLD = DataFormat(
    "defold", has_one_file=True, drops_extension=True, trims_evenly=True, has_nine_slices=False
)
DATA_FORMATS = {
    "json": _HASH,
    "json-array": _ARRAY,
    "phaser": DataFormat("phaser", has_one_file=True),
    "phaser-json-hash": _HASH,
    "phaser-json-array": _ARRAY,
    "pixijs": _HASH,  # It has no anchors, which Pixi would obey.
    "pixijs4": DataFormat("pixi"),
    "melonjs": _ARRAY,
    "libgdx": _LIBGDX,
    "spine": _LIBGDX,
    "sparrow": DataFormat("starling", drops_extension=True, has_nine_slices=False),
    "cocos2d": _COCOS,
    "cocos2d-x": _COCOS,
    "cocos2d-v2": _COCOS._replace(difference="the plist has format 3 in place of 2"),
    "unity-texture2d": DataFormat("unity", drops_extension=True),
    "defold": _DEFOLD,
    "defoldexporter": _DEFOLD,
}


def data_format(work: Translation) -> DataFormat:
    if not (name := work.get("dataFormat", "")):
        raise CauseError("has no `dataFormat`", SAVE_AGAIN)
    if name not in DATA_FORMATS:
        raise CauseError(
            f"Packrat cannot write the data format `{name}`",
            "Choose JSON (Hash) in TexturePacker and import that, "
            "then give the atlas a `template` format that your game reads",
        )
    return DATA_FORMATS[name]


def set_format(
    work: Translation, chosen: DataFormat, suffix: str, *, had_animations: bool, had_links: bool
) -> None:
    options: dict[str, Any] = {"suffix": suffix} if suffix != exporter(chosen.name).suffix else {}
    if chosen.name == "phaser":  # Two atlases may both have `run_1`, and must not clash.
        options["animations_prefix"] = "{atlas}/"
    if chosen.name == "libgdx":
        options |= _libgdx_filter(work)
    if chosen.name == "pixi" and "{n" in work.settings["page_name"]:
        options["span_pages"] = True  # as TexturePacker allows
    if chosen.name == "unity" and not work.get(f"{SPRITE}writePivotPoints", True):
        options["pivots"] = False
    if chosen.name in ("json-array", "json-hash"):
        had = {"animations": had_animations, "link_pages": had_links}
        options |= {option: True for option in had if had[option]}
    formats = [{"format": chosen.name, **options} if options else chosen.name]
    if chosen.difference:
        work.approximate("dataFormat", chosen.difference, formats=formats)
    else:
        work.carry("dataFormat", f"as the format `{chosen.name}`", formats=formats)
    _set_animations(work)
    _note_properties(work)


def _libgdx_filter(work: Translation) -> dict[str, str]:
    """`x` is the filter for shrinking, and `y` that for enlarging."""
    pair = work.get("libGdx.filtering.x", "Linear"), work.get("libGdx.filtering.y", "Linear")
    word = "mipmap" if "MipMap" in pair[0] else "nearest" if pair[1] == "Nearest" else "linear"
    detail = f'as the option filter = "{word}"'
    if pair[0] == pair[1] or pair in (("MipMap", "Linear"), ("MipMapLinearLinear", "Linear")):
        work.carry("libGdx.filtering", detail)
    else:
        work.approximate("libGdx.filtering", f"{detail}, as Packrat has no {pair[0]}, {pair[1]}")
    return {} if word == "nearest" else {"filter": word}


def _set_animations(work: Translation) -> None:
    key = "autodetectAnimations"
    if not work.get(key, True):
        work.carry(key, numbered="off")
    elif work.get("dataFormat", "") == "libgdx":
        work.carry(key, numbered="suffix")
    else:
        work.carry(key, numbered="animate")


def _note_properties(work: Translation) -> None:
    work.carry_if_empty("exporterProperties")
    for name in work.get("exporterProperties", dict[str, Any]()):
        key = f"exporterProperties.{name}"
        if name.partition("::")[0] != work.get("dataFormat", ""):
            work.pass_over(key, "it is for another data format")
        elif name == "libgdx::legacy-output":
            work.carry(key, "Packrat writes the syntax that every version of libGDX reads")
        else:
            work.leave(key, "Packrat's format has no such option")
