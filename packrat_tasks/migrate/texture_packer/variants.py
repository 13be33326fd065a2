"""The project's scale, and its scaling variants."""

from typing import Any, NamedTuple

from packrat_tasks.migrate.texture_packer.translation import SPRITE, Translation, Values, compact

_KEYS = " ".join(
    [f"{SPRITE}scale mainExtension"]
    + [f"autoSDSettings.{key}" for key in ("scale", "extension", "maxTextureSize")]
)
MAX_SIDE = 2048


class Variant(NamedTuple):
    name: str  # what `{v}` stands for
    scale: float  # relative to the art, which is what descriptors state
    max_size: tuple[int, int]


def set_variants(work: Translation) -> list[Variant]:
    scale, size = work.scale(f"{SPRITE}scale"), largest_size(work, work)
    written = [Values(each, "autoSDSettings") for each in work.get("autoSDSettings", list[Any]())]
    variants = [
        Variant(
            each.get("extension", "").replace("\\", "/").removesuffix("."),
            round(scale * each.scale("scale"), 6),
            largest_size(work, each),
        )
        for each in written
    ]
    if not variants or work.has("mainExtension"):  # The oldest files list only further variants.
        variants.insert(0, Variant(work.get("mainExtension", "").removesuffix("."), scale, size))

    work.carry_if_empty("autoSDSettings")
    if len(variants) == 1:
        work.carry(_KEYS, "as `scales`", scales=[variants[0].scale])
        size = variants[0].max_size
    else:
        tables = [
            {"scale": v.scale, "name": v.name}
            | ({"max_size": compact(v.max_size)} if v.max_size != size else {})
            for v in variants
        ]
        work.carry(_KEYS, "as `variants`", variants=tables, whole_sizes=False)
    work.carry("maxTextureSize", max_size=compact(size))

    if any(each.get("spriteFilter", "") for each in written):
        fix = "Save a project for each variant, with only its own sprites"
        work.refuse("a variant has a `spriteFilter`, but Packrat's all hold the same sprites", fix)
    work.pass_over("autoSDSettings.spriteFilter", "it is not set")
    keys = "forceIdenticalLayout autoSDSettings.acceptFractionalValues"
    if len(variants) > 1 and work.get("forceIdenticalLayout", False):
        work.leave(keys, "each variant has its own layout, so load it with its own descriptor")
    else:
        work.pass_over(keys, "no variants share a layout")
    return variants


def largest_size(work: Translation, variant: Values) -> tuple[int, int]:
    """A fixed side wins over a variant's limit, and that over the project's. -1 is unset."""

    def side(name: str) -> int:
        key = f"maxTextureSize.{name}"
        sides = work.get(f"fixedTextureSize.{name}", -1), variant.get(key, -1), work.get(key, -1)
        return next((length for length in sides if length > 0), MAX_SIDE)

    return side("width"), side("height")
