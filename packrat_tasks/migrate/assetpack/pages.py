"""The settings that give an atlas AssetPack's scales, image types and layout."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from packrat_tasks.base.names import joined
from packrat_tasks.migrate.assetpack.choices import Choices
from packrat_tasks.migrate.assetpack.literals import as_object
from packrat_tasks.migrate.assetpack.old_outputs import Sheet
from packrat_tasks.migrate.assetpack.options import Config
from packrat_tasks.migrate.assetpack.tree import Folder

_RESOLUTIONS: dict[str, Any] = {"default": 1, "low": 0.5}
_TYPES = ("avif", "webp", "png")
_GPU_TYPES = ("astc", "bc7", "basis", "etc")
_WEBP_QUALITY = 80


def scale_settings(folder: Folder, sheets: Sequence[Sheet], choices: Choices) -> dict[str, Any]:
    """The art is drawn at the largest resolution."""
    seen = sorted({int(s.scale) if s.scale % 1 == 0 else s.scale for s in sheets}, reverse=True)
    if seen and not folder.tags & {"fix", "nomip"}:
        choices.note("resolutions", "carried over", f"{seen}, as in the old outputs")
        scales, largest = seen, seen[0]
    else:
        given = choices.take("resolutions", _RESOLUTIONS)
        named = {k: v for k, v in given.items() if type(v) in (int, float)} or _RESOLUTIONS
        scales = sorted(set(named.values()), reverse=True)
        largest = max(scales + seen)
        if "nomip" in folder.tags:
            scales = [largest]
        elif "fix" in folder.tags:
            scales = seen or [named.get(choices.take("fixedResolution", "default"), largest)]
    if scales != [largest]:
        detail = "Packrat has its own filter, and may round a size down where AssetPack rounds up"
        choices.note("scaling", "approximated", detail)
    return {"scales": scales} | ({"source_scale": largest} if largest != 1 else {})


def image_settings(
    folder: Folder, full: str, config: Config, sheets: Sequence[Sheet], choices: Choices
) -> dict[str, Any]:
    """Pages are lossy only where a config or the old outputs suggest it."""
    usual: Any = {"png": True, "webp": True} if config.file else False
    own = as_object(choices.peek("compression", usual))
    if sheets:
        marks = choices.take("compression", [""], sorted({s.format for s in sheets if s.format}))
    elif "nc" in folder.tags or choices.take("compression", usual) is False:
        marks = []
    else:
        marks = [
            name for name, value in (as_object(usual) | own).items() if value not in (False, "skip")
        ]
    for name in (name for name in _GPU_TYPES if name in marks):
        detail = "Pixi will load an ordinary image. For such pages, add a GPU type to `image`"
        choices.note(f"compression.{name}", "unsupported", detail)

    images = [name for name in _TYPES if name in marks] or ["png"]
    suffix = f".{images[0]}.json" if images == [n for n in marks if n in _TYPES][:1] else ".json"
    if "jpg" in folder.own_tags or any(sheet.page.endswith(".jpg") for sheet in sheets):
        if any(_has_transparency(joined(full, path)) for path in folder.pictures):
            choices.note("{jpg}", "approximated", "PNG instead, as the art has transparency")
        else:
            images = ["jpeg" if name == "png" else name for name in images]
            suffix = suffix.replace("png", "jpg")
    is_lossy = images != ["png"]
    if "png" in marks and "png" in images and _reduces_colours(own.get("png")):
        images = ["png8" if name == "png" else name for name in images]
        detail = '"png8" has 256 colours too, but picks its own. "png" would keep all'
        choices.note("compression.png", "approximated", detail)
    formats = [{"format": "pixi", "suffix": suffix, "span_pages": True}]
    table: dict[str, Any] = {"formats": formats, "image": images}
    if is_lossy:
        quality = as_object(own.get("webp")).get("quality")
        table["quality"] = quality if type(quality) is int and quality else _WEBP_QUALITY
        detail = f"{table['quality']} for each lossy type, with the encoders' other options unset"
        choices.note("quality", "approximated", detail)
    if as_object(own.get("webp")).get("lossless") is True:
        table["image"] = ["webp-lossless" if name == "webp" else name for name in images]
    return table


def layout_settings(choices: Choices) -> dict[str, Any]:
    size, padding = choices.take("maximumTextureSize", 4096), choices.take("padding", 2)
    table: dict[str, Any] = {"max_size": size, "padding": padding, "border": padding}
    table["rotate"] = choices.take("allowRotation", True)
    if not choices.take("allowTrim", True):
        table["trim"] = False
    if threshold := int(choices.take("alphaThreshold", 0.1)):
        table["alpha_threshold"] = min(threshold, 254)
    if choices.take("powerOfTwo", False):
        table["power_of_two"] = True
    if choices.take("fixedSize", False):
        table["min_size"] = size
    return table


def _reduces_colours(png: object) -> bool:
    return png is not False and as_object(png).get("palette") is not False


def _has_transparency(full: str) -> bool:
    """The trial bake reports a file that cannot be read."""
    with suppress(Exception), Image.open(full) as image:
        return any(image.convert("RGBA").getchannel("A").histogram()[:255])
    return False
