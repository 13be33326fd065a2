"""What is done to each sprite's pixels: trimming, meshes, edges, alpha and scaling."""

from packrat_tasks.descriptors.records import ParsedFrame
from packrat_tasks.exporters import exporter
from packrat_tasks.migrate.texture_packer.formats import DataFormat
from packrat_tasks.migrate.texture_packer.old_atlas import OldAtlas
from packrat_tasks.migrate.texture_packer.translation import SPRITE, Translation

_ALPHAS = {
    "ClearTransparentPixels": "clear",
    "KeepTransparentPixels": "keep",
    "ReduceBorderArtifacts": "bleed",
    "PremultiplyAlpha": "premultiply",
}
_TRIM_MODE = f"{SPRITE}trimMode {SPRITE}trim {SPRITE}crop"
_FEWEST_CORNERS, _MOST_CORNERS = 4, 255

# Settings that change the art in a way that Packrat cannot, each with its value when it is off.
_MUST_BE_OFF: dict[str, tuple[object, str]] = {
    f"{SPRITE}heuristicMask": (False, "Make the art's background transparent"),
    f"{SPRITE}innerPadding": (0, "Draw the margin into the art"),
    "backgroundColor": (0, "Draw the background into the art"),
    "replaceList": ([], "Give the files the names that the game uses"),
}


def set_pixels(work: Translation, chosen: DataFormat, old: OldAtlas) -> None:
    _set_trim(work, chosen, old)
    work.carry(f"{SPRITE}extrude", extrude=work.get(f"{SPRITE}extrude", 0))
    _set_alpha(work, chosen)
    _set_filter(work)
    for key, (off, fix) in _MUST_BE_OFF.items():
        if work.get(key, off) != off:
            cause = f"Packrat has nothing like `{key.removeprefix(SPRITE)}`, which is set"
            work.refuse(cause, f"{fix}, and turn it off in TexturePacker")
        work.pass_over(key, "it is not set")


def _set_trim(work: Translation, chosen: DataFormat, old: OldAtlas) -> None:
    older = "Trim" if work.get(f"{SPRITE}trim", True) else "None"
    mode = work.get(f"{SPRITE}trimMode", "Crop" if work.get(f"{SPRITE}crop", False) else older)
    margin, threshold = f"{SPRITE}trimMargin", f"{SPRITE}trimThreshold"
    work.pass_over(f"{SPRITE}tracerTolerance", "there are no meshes")
    if mode == "None":
        work.carry(f"{_TRIM_MODE} {margin} {threshold}", trim=False)
        return
    if mode not in ("Trim", "Polygon"):
        work.refuse(
            f"Packrat has no trim mode {mode}, so sprites would have other sizes in the game",
            "Crop the art itself, and choose Trim or None in TexturePacker",
        )
    is_early = work.version < (4, 0) and not any(map(_is_cut_unevenly, old.frames.values()))
    is_even = mode == "Trim" and (chosen.trims_evenly or is_early)
    work.carry(_TRIM_MODE, trim=True, trim_even=is_even)
    work.carry(margin, trim_margin=work.get(margin, 0))
    work.carry(threshold, alpha_threshold=max(work.get(threshold, 1) - 1, 0))
    if mode == "Polygon":
        _set_mesh(work, old)


def _is_cut_unevenly(frame: ParsedFrame) -> bool:
    """Only some releases of version 3 cut evenly, and then only where the box could grow."""
    (x, y, width, height), (across, down) = frame.box, frame.size
    return bool((x and (across - width) % 2) or (y and (down - height) % 2))


def _set_mesh(work: Translation, old: OldAtlas) -> None:
    meshes = (frame.mesh for frame in old.frames.values())
    most = max((len({corner for triangle in m for corner in triangle}) for m in meshes), default=0)
    corners = min(max(most, _FEWEST_CORNERS), _MOST_CORNERS) if most else True
    limit = f"with up to {corners} corners, as in the old atlas" if most else "of up to 16 corners"
    detail = f"as `mesh`: Packrat fits its own, {limit}"
    work.approximate(f"{_TRIM_MODE} {SPRITE}tracerTolerance", detail, mesh=corners)


def _set_alpha(work: Translation, chosen: DataFormat) -> None:
    keys = "alphaHandling premultiplyAlpha reduceBorderArtifacts cleanTransparentPixels"
    if work.has("alphaHandling"):
        alpha = _ALPHAS.get(word := work.get("alphaHandling", ""), word)
    elif work.get("premultiplyAlpha", False):
        alpha = "premultiply"
    elif work.get("reduceBorderArtifacts", False):
        alpha = "bleed"
    else:
        alpha = "clear" if work.get("cleanTransparentPixels", True) else "keep"
    is_discarded = exporter(chosen.name).premultiplies
    if alpha not in _ALPHAS.values() or not chosen.allows("alpha", alpha):
        fix = "Choose Clear transparent pixels in TexturePacker, and check your game with that"
        work.refuse(f"Packrat cannot write `{chosen.name}` with the alpha handling {alpha}", fix)
    elif is_discarded and alpha in ("clear", "keep"):
        work.pass_over(keys, "the engine discards the colour of transparent pixels")
    elif alpha == "keep" and work.settings["trim"]:
        work.approximate(
            keys, "as `alpha`: a margin with hidden colour is not trimmed", alpha=alpha
        )
    else:
        work.carry(keys, alpha=alpha)


def _set_filter(work: Translation) -> None:
    key = f"{SPRITE}scaleMode"
    scales = work.settings.get("scales") or [each["scale"] for each in work.settings["variants"]]
    each = work.tables("individualSpriteSettings").values()
    is_scaled = set(scales) != {1} or any(own.scale("spriteScale") != 1 for own in each)
    if (mode := work.get(key, "Smooth")) == "Fast":
        work.carry(key, scale_filter="nearest")
    elif not is_scaled:
        work.pass_over(key, "nothing is scaled")
    elif mode == "Smooth":
        work.approximate(key, "Packrat's smooth filter gives slightly different pixels")
    else:
        fix = "Scale the art itself, or choose Smooth or Fast in TexturePacker"
        work.refuse(f"Packrat has no scale mode {mode}", fix)
