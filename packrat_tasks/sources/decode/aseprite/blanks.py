"""Tell a sprite that is simply empty from one whose art is hidden or excluded by mistake."""

from collections.abc import Collection, Iterable

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model import limits
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.aseprite.blend import LEAST_VISIBLE
from packrat_tasks.sources.decode.aseprite.cels import CelReader
from packrat_tasks.sources.decode.aseprite.choose import choose_frames, choose_layers
from packrat_tasks.sources.decode.aseprite.composite import Compositor
from packrat_tasks.sources.decode.aseprite.document import Depth, Document, Layer
from packrat_tasks.sources.decode.aseprite.parse import parse
from packrat_tasks.sources.decode.layer_choice import EmptyLayersError, drawn_and_hidden
from packrat_tasks.sources.rules.spelling import resembles

_MAX_LISTED = 20


def refuse_lost_art(data: bytes, selection: Selection, blank: Collection[str]) -> None:
    """Raises BadArtError if the parts named in `blank` have art that was not drawn."""
    document = parse(data)
    kept, _ = choose_frames(document, selection)
    choices = choose_layers(document, selection)
    if len(blank) == len(choices):
        _refuse_blank_file(document, selection, kept)
    groups = [choice for choice in choices if choice.name in blank and choice.hidden]
    if _has_art(document, [layer for group in groups for layer in group.hidden], kept):
        name = next((g.name for g in groups if _has_art(document, g.hidden, kept)), groups[0].name)
        cause = f"the group {name!r} is split off, but its pixels are all on hidden layers"
        raise BadArtError(cause, "Show one, or name them in `split_layers` or `exclude_layers`")


def _refuse_blank_file(document: Document, selection: Selection, kept: list[int]) -> None:
    """Widen the selection step by step, and report the first step that finds art."""
    layers, every_frame = document.layers, list(range(len(document.frames)))
    if not _has_art(document, layers, every_frame):
        return
    drawn, hidden = drawn_and_hidden(layers, selection)
    without_exclusions, _ = drawn_and_hidden(layers, selection._replace(exclude_layers=()))
    error: type[BadArtError] = BadArtError
    if _has_art(document, drawn, kept):
        if document.depth == Depth.INDEXED:
            cause, fix = "its palette lacks the colours of its pixels", "Add them to the palette"
        else:
            cause, fix = (
                "its pixels are all at an opacity of 0",
                "Raise a layer's or cel's opacity",
            )
    elif _has_art(document, drawn, every_frame):
        cause, fix = "`exclude_tags` leaves nothing to draw", "Exclude fewer tags"
        error = EmptyLayersError
    elif _has_art(document, without_exclusions, every_frame) and not _has_art(
        document, hidden, kept
    ):
        cause, fix = "`exclude_layers` leaves nothing to draw", "Exclude fewer layers"
    elif selection.layers and not _has_art(document, hidden, kept):
        cause, fix = "`layers` selects nothing to draw", _other_layer(layers, selection.layers)
        error = EmptyLayersError
    else:
        cause, fix = "its pixels are all on hidden or reference layers", "Show a layer"
    listed = ", ".join(repr(layer.path) for layer in layers[:_MAX_LISTED])
    if len(layers) > _MAX_LISTED:
        listed += f" and {len(layers) - _MAX_LISTED:,} more"
    cause += f", so it would be blank (its layers: {listed})"
    raise error(cause, f"{fix}, or `exclude` the file")


def _other_layer(layers: list[Layer], globs: Iterable[str]) -> str:
    names = [name for layer in layers for name in (layer.name, layer.path)]
    meant = (name for glob in globs if glob not in names for name in names if resembles(glob, name))
    name = next(meant, None)
    return f"Write {name!r}, if that is meant" if name else "Name a layer that has pixels"


def _has_art(document: Document, layers: list[Layer], frames: list[int]) -> bool:
    """Whether any cel has a pixel on the canvas. Assume so if checking would take too long."""
    if Compositor(document, layers, frames).work() > limits.MAX_ASEPRITE_WORK:
        return True
    numbers = set(frames)
    cels = {
        (cel.x, cel.y, cel.raster, cel.tiling, document.frames[n].palette): cel
        for layer in layers
        for n, cel in layer.cels.items()
        if n in numbers and cel.has_image
    }
    reader = CelReader(document, cels.values())
    for (*_, palette), cel in cels.items():
        for _, pixels, _ in reader.patches(cel):
            if document.depth == Depth.INDEXED:
                alphas = bytearray(palette[3::4].ljust(256, b"\xff"))
                alphas[document.transparent_index] = 0
                if pixels.tobytes().translate(alphas).strip(b"\0"):
                    return True
            elif pixels.max() >= LEAST_VISIBLE:
                return True
    return False
