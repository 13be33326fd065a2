"""The parts that a selection makes of a Photoshop file's layers, drawn by psd-tools."""

import io
import logging
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image
from psd_tools import PSDImage
from psd_tools.api.layers import Group, Layer
from psd_tools.composite import composite
from psd_tools.compression import PSDDecompressionWarning
from psd_tools.constants import ColorMode

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.names import composed
from packrat_tasks.model import limits
from packrat_tasks.model.tags import Names, Selection
from packrat_tasks.sources.decode.checks import SELECT_LESS, SHRINK, check_limit, unsupported
from packrat_tasks.sources.decode.layer_choice import (
    Choice,
    EmptyLayersError,
    drawn_and_hidden,
    split_into_parts,
)
from packrat_tasks.sources.decode.parts import Part, TimedImage
from packrat_tasks.sources.decode.photoshop.features import undrawable

_MAX_LISTED = 20

logging.getLogger("psd_tools").addHandler(logging.NullHandler())  # Its notes name no file.


class _Node(NamedTuple):
    number: int
    parent: int | None
    name: str
    path: str
    visible: bool
    is_group: bool
    has_art: bool
    base: int | None  # the layer to which it is clipped
    layer: Layer
    reference: bool = False


def layered_parts(data: bytes, selection: Selection, flat: Part | None) -> list[Part]:
    """The `flat` picture serves if the selection leaves the document as it is."""
    # Otherwise a damaged channel is drawn black.
    warnings.filterwarnings("error", category=PSDDecompressionWarning)
    document = PSDImage.open(io.BytesIO(data))
    nodes: list[_Node] = []
    _add_nodes(document, None, nodes)
    every_name = (name for node in nodes for name in (composed(node.name), node.path))
    names = Names(tuple(dict.fromkeys(every_name)), ())
    shown, _ = drawn_and_hidden(nodes, Selection())
    choices = split_into_parts(nodes, selection)
    is_whole = [(c.name, c.layers) for c in choices] == [("", shown)]
    if flat and is_whole and (shown or not nodes):
        return [flat._replace(names=names)]
    if not nodes:
        fix = "Save it again with Maximize Compatibility"
        raise BadArtError("it has neither a flat picture nor layers", fix)
    if document.color_mode not in (ColorMode.RGB, ColorMode.GRAYSCALE):
        raise unsupported("Photoshop", "layers that are neither RGB nor grey")
    _refuse_blanks(nodes, choices, selection)
    drawn = [_drawn(nodes, choice) for choice in choices]
    _check_limits(document, [node for part in drawn for node in part])
    return [
        Part(document.size, 1, _frames(document, nodes, part), name=choice.name, names=names)
        for choice, part in zip(choices, drawn, strict=True)
    ]


def _add_nodes(layers: Iterable[Layer], parent: _Node | None, nodes: list[_Node]) -> None:
    """Bottom to top, a group before its children."""
    base = None
    for layer in layers:
        node = _Node(
            len(nodes),
            parent.number if parent else None,
            layer.name,
            (f"{parent.path}/" if parent else "") + composed(layer.name),
            layer.visible,
            layer.is_group(),
            layer.kind != "pixel" or layer.has_pixels(),
            base if layer.clipping else None,
            layer,
        )
        nodes.append(node)
        base = base if layer.clipping else node.number
        if isinstance(layer, Group):
            _add_nodes(layer, node, nodes)


def _refuse_blanks(nodes: list[_Node], choices: list[Choice[_Node]], selection: Selection) -> None:
    blank = [choice for choice in choices if not any(node.has_art for node in choice.layers)]
    if len(blank) == len(choices) and any(n.has_art and not n.is_group for n in nodes):
        listed = ", ".join(repr(node.path) for node in nodes[:_MAX_LISTED])
        listed += " and more" if nodes[_MAX_LISTED:] else ""
        cause = f"no layer with pixels is selected, so it would be blank (its layers: {listed})"
        _, hidden = drawn_and_hidden(nodes, selection)
        error = BadArtError if any(node.has_art for node in hidden) else EmptyLayersError
        raise error(cause, "Check `layers` and `exclude_layers`, or `exclude` the file")
    if name := next((choice.name for choice in blank if choice.hidden), None):
        cause = f"the group {name!r} is split off, but its pixels are all on hidden layers"
        raise BadArtError(cause, "Show one, or name them in `split_layers` or `exclude_layers`")


def _drawn(nodes: list[_Node], choice: Choice[_Node]) -> list[_Node]:
    """A part's layers and the groups above them, if all can be drawn faithfully."""
    numbers: set[int] = set()
    for node in choice.layers:
        numbers.add(node.number)
        while node.parent is not None:
            node = nodes[node.parent]
            numbers.add(node.number)
    drawn = [nodes[number] for number in sorted(numbers)]
    for node in drawn:
        if why := undrawable(node.layer):
            cause = f"layer {node.path!r} {why}, so Packrat cannot draw it as Photoshop does"
            raise BadArtError(cause, "Rasterise or merge it, or name it in `exclude_layers`")
        # Hiding a layer also hides those that are clipped to it, as in Photoshop.
        if node.base is not None and node.base not in numbers and nodes[node.base].visible:
            cause = (
                f"layer {node.path!r} is clipped to {nodes[node.base].path!r}, but parted from it"
            )
            raise BadArtError(cause, "Merge them, or select both or neither")
    return drawn


def _check_limits(document: PSDImage, drawn: list[_Node]) -> None:
    canvas = document.width * document.height
    boxes = [box for n in drawn if not n.is_group for box in (n.layer, n.layer.mask) if box]
    largest = max([canvas, *(box.width * box.height for box in boxes)])
    check_limit(largest, limits.MAX_PSD_PIXELS, "pixels in its canvas or in a layer", SHRINK)
    check_limit(canvas * len(drawn), limits.MAX_PSD_WORK, "pixels' worth of drawing", SELECT_LESS)


def _frames(document: PSDImage, nodes: list[_Node], drawn: list[_Node]) -> Iterator[TimedImage]:
    numbers = {node.number for node in drawn}
    for node in nodes:  # A filter would not do, as a group's bounds leave out its hidden layers.
        node.layer.visible = node.number in numbers
    colour, _, alpha = composite(document)
    samples = np.dstack([np.broadcast_to(colour, (*alpha.shape[:2], 3)), alpha])
    yield Image.fromarray((samples.clip(0, 1) * 255 + 0.5).astype(np.uint8)), None
