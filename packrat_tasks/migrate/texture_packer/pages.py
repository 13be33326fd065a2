"""The size of the pages, and where sprites go."""

from packrat_tasks.migrate.texture_packer.formats import DataFormat
from packrat_tasks.migrate.texture_packer.translation import Translation, compact

_ALGORITHM = "algorithmSettings."
_SEARCH = " ".join(_ALGORITHM + key for key in ("freeSizeMode", "maxRects.heuristic"))
_ORDER = " ".join(_ALGORITHM + key for key in ("basic.sortBy", "basic.order"))


def set_layout(work: Translation, chosen: DataFormat) -> None:
    work.carry("shapePadding", padding=work.get("shapePadding", 2))
    work.carry("borderPadding", border=work.get("borderPadding", 0))
    work.carry("autoAliasEnabled", alias=work.get("autoAliasEnabled", True))
    if chosen.allows("rotate", rotate := work.get("allowRotation", False)):
        work.carry("allowRotation", rotate=rotate)
    else:
        work.leave("allowRotation", f"Packrat rotates no sprite for `{chosen.name}`")
    _set_shape(work)
    _set_alignment(work)
    _note_algorithm(work)


def _set_shape(work: Translation) -> None:
    fixed = work.get("fixedTextureSize.width", -1), work.get("fixedTextureSize.height", -1)
    least = max(fixed[0], 1), max(fixed[1], 1)
    work.carry("fixedTextureSize", min_size=compact(least) if max(fixed) > 0 else None)

    keys = [f"{_ALGORITHM}sizeConstraints", f"{_ALGORITHM}allowFreeSize", "allowFreeSize"]
    is_free = work.get(keys[1], work.get(keys[2], True))
    rule = work.get(keys[0], "AnySize" if is_free else "POT")
    if rule == "POT":  # A fixed size wins.
        work.carry(" ".join(keys), power_of_two=all(side.bit_count() == 1 for side in least))
    elif rule.startswith("MultipleOf"):
        work.carry(" ".join(keys), multiple_of=4)
    elif rule in ("AnySize", "NPOT", "WordAligned"):
        work.carry(" ".join(keys), "a page may have any size")
    else:
        work.leave(" ".join(keys), f"Packrat does not know {rule}")

    key = f"{_ALGORITHM}forceWordAligned"
    is_aligned = rule == "WordAligned" or work.get(key, False)
    if is_aligned and "8888" not in work.get("outputFormat", "RGBA8888"):
        work.carry(f"{key} {keys[0]}" if rule == "WordAligned" else key, multiple_of=4)
    else:
        work.pass_over(key, "rows of 32-bit pixels need no alignment")
    key = f"{_ALGORITHM}forceSquared"
    work.carry(key, square=work.get(key, False) and (min(fixed) <= 0 or fixed[0] == fixed[1]))


def _set_alignment(work: Translation) -> None:
    key, keys = f"{_ALGORITHM}polygon.alignToGrid", "commonDivisorX commonDivisorY"
    work.carry(key, align=max(work.get(key, 1), 1))
    if all(work.get(each, 1) <= 1 for each in keys.split()):
        work.pass_over(keys, "sprites may have any size")
    else:  # It rounds sizes, not places. `align` would also round the padding up, to a whole cell.
        work.leave(keys, "no sprite is enlarged to a multiple. For places on a grid, set `align`")


def _note_algorithm(work: Translation) -> None:
    key = f"{_ALGORITHM}algorithm"
    algorithm = work.get(key, "MaxRects")
    work.pass_over(f"{key} {_SEARCH} {_ORDER}", "Packrat searches for the smallest layout")
    in_no_order = "sprites lie in no order, so the game must find them by the descriptor"
    if algorithm == "Polygon":
        work.approximate(key, "sprites' rectangles do not overlap, so pages may be larger")
    elif algorithm == "Grid":
        work.leave(key, f'{in_no_order}. For equal cells, set packer = "grid"')
    elif algorithm == "Basic" and work.get(f"{_ALGORITHM}basic.sortBy", "Best") != "Best":
        work.leave(_ORDER, in_no_order)
