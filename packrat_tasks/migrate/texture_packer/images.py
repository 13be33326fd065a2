"""The pages' image type and its options."""

from collections.abc import Sequence
from contextlib import suppress

from packrat_tasks.base.errors import CauseError
from packrat_tasks.migrate.texture_packer import pictures
from packrat_tasks.migrate.texture_packer.old_atlas import OldAtlas
from packrat_tasks.migrate.texture_packer.sprites import Sprite
from packrat_tasks.migrate.texture_packer.translation import Translation
from packrat_tasks.pages.encode import ENCODERS

_TYPES = {"png": "png", "png8": "png8", "jpg": "jpeg", "webp": "webp"}
_QUALITIES = {"jpeg": "jpgQuality", "webp": "webpQualityLevel"}
_COLOUR_TYPE_AT, _INDEXED = 25, b"\3"  # in a PNG file


def set_image(work: Translation) -> str:
    """Returns the ending of the pages."""
    if work.get("contentProtection.key", ""):
        raise CauseError(
            "its pages are encrypted, which Packrat cannot do",
            "Clear Content protection in TexturePacker, and make the game load plain pages",
        )
    work.pass_over("contentProtection.key", "the pages are not encrypted")
    if not (image := _TYPES.get(written := work.get("textureFormat", "png"), "")):
        raise CauseError(
            f"Packrat cannot write the texture format `{written}` as TexturePacker does",
            "Choose PNG in TexturePacker and import that, then set `image` to a type for the GPU",
        )
    work.pass_over("jpgQuality webpQualityLevel ditherType", f"it has no effect on {written}")
    if image in _QUALITIES:
        quality = work.get(key := _QUALITIES[image], 80)
        if image == "webp" and quality > 100:
            image = "webp-lossless"
            work.carry(key, image=image)
        else:
            work.carry(key, quality=min(max(quality, 1), 100))
    if image == "png" and work.get("outputFormat", "") == "INDEXED":
        image = "png8"
    if image == "png8":
        work.approximate("textureFormat", "Packrat chooses its own 256 colours", image=image)
        if work.get("ditherType", "NearestNeighbour") not in ("NearestNeighbour", "Linear"):
            work.approximate("ditherType", "pages are not dithered unless you set `dither`")
    else:
        work.carry("textureFormat", image=image)
    return ENCODERS[image].extension


def set_depth(work: Translation, sprites: Sequence[Sprite], old: OldAtlas) -> None:
    depth = work.get("outputFormat", "RGBA8888")
    is_opaque = depth in ("RGB888", "RGB565")
    paths = (sprite.path for sprite in sprites if is_opaque)
    if clear := next((p for p in paths if pictures.has_transparency(work.on_disk(p))), None):
        fix = "Make the art opaque, or choose RGBA8888 in TexturePacker"
        work.refuse(f"{depth} drops the transparency of {clear}, which Packrat would keep", fix)
    elif depth in ("RGBA8888", "RGB888", "INDEXED"):
        work.carry("outputFormat", "the pages have the same depth")
    elif is_opaque or depth.startswith("RGBA"):
        detail = f"pages have 8 bits for each channel in place of {depth}, and are not dithered"
        work.approximate("outputFormat ditherType", detail)
    else:
        fix = "Choose RGBA8888 in TexturePacker, and check your game with that"
        work.refuse(f"Packrat cannot write the pixel format {depth}", fix)

    work.pass_over(
        "pngOptimizationLevel", "Packrat compresses in its own way, and changes no pixel"
    )
    if work.settings["image"] == "png" and any(_has_palette(work.on_disk(p)) for p in old.pages):
        work.carry("pngOptimizationLevel", palette=True)


def _has_palette(full_path: str) -> bool:
    with suppress(OSError), open(full_path, "rb") as file:
        return file.read(_COLOUR_TYPE_AT + 1)[_COLOUR_TYPE_AT:] == _INDEXED
    return False
