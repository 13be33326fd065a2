"""Which layers and frames a `Selection` picks from a document."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from packrat_tasks.globs import matcher
from packrat_tasks.markup import Selection, Tag
from packrat_tasks.names import composed
from packrat_tasks.sources.aseprite.cursor import unsupported
from packrat_tasks.sources.aseprite.document import Document, Kind, Layer

_MOST_LISTED = 20


class Choice(NamedTuple):
    """The layers that one part draws, bottom to top and without groups."""

    name: str
    layers: list[Layer]
    warnings: list[tuple[str, str]]


def choose_frames(document: Document, selection: Selection) -> tuple[list[int], list[Tag]]:
    """The numbers of the frames that are kept, and the tags that are, not yet renumbered."""
    count = len(document.frames)
    excluded = matcher(selection.exclude_tags)
    dropped: list[Tag] = []
    kept: list[Tag] = []
    for tag in document.tags:
        if tag.first < count:
            tags = dropped if excluded.match(composed(tag.name)) else kept
            tags.append(tag._replace(last=min(tag.last, count - 1)))
    wanted = bytearray(b"\1" * count)
    for tags, mark in ((dropped, b"\0"), (kept, b"\1")):
        for tag in tags:
            wanted[tag.first : tag.last + 1] = mark * (tag.last + 1 - tag.first)
    return [number for number in range(count) if wanted[number]], kept


def choose_layers(document: Document, selection: Selection) -> list[Choice]:
    """At least one part. No layer is in two: it goes with its innermost match in `split_layers`."""
    drawn = _drawn(document.layers, selection)
    for layer in drawn:
        if layer.kind > max(Kind):
            raise unsupported(f"a layer of type {layer.kind}, {layer.path!r}")
    if not drawn:
        return [Choice("", [], list(_nothing_drawn(document.layers, selection)))]

    split = selection.split_layers
    is_split = _matches(("**",) if split is True else split or ())
    heads: dict[int | None, Layer | None] = {None: None}  # the layer that names each layer's part
    for layer in document.layers:
        heads[layer.number] = layer if is_split(layer) else heads[layer.parent]

    choices: dict[str, Choice] = {}
    used: dict[int, str] = {}
    for layer in drawn:
        head = heads[layer.number]
        name = head.path if head else ""
        choices.setdefault(name, Choice(name, [], [])).layers.append(layer)
        if head:
            used[head.number] = name
    for name, count in Counter(used.values()).items():
        if count > 1:
            cause = f"{count} layers are named {name!r}, so they are split off as one"
            choices[name].warnings.append((cause, "Give each its own name"))
    return list(choices.values())


def _drawn(layers: list[Layer], selection: Selection) -> list[Layer]:
    is_named, is_excluded = _matches(selection.layers), _matches(selection.exclude_layers)
    shown: dict[int | None, bool] = {None: not selection.layers}
    barred: dict[int | None, bool] = {None: False}
    drawn = []
    for layer in layers:
        shown[layer.number] = is_named(layer) or (layer.visible and shown[layer.parent])
        barred[layer.number] = is_excluded(layer) or layer.reference or barred[layer.parent]
        if shown[layer.number] and not barred[layer.number] and layer.kind != Kind.GROUP:
            drawn.append(layer)
    return drawn


def _matches(globs: tuple[str, ...]) -> Callable[[Layer], bool]:
    match = matcher(globs).match
    return lambda layer: bool(match(layer.path) or match(composed(layer.name)))


def _nothing_drawn(layers: list[Layer], selection: Selection) -> Iterator[tuple[str, str]]:
    """A warning that names what is to blame, unless the file is simply empty."""
    if _drawn(layers, selection._replace(exclude_layers=())):
        cause, mend = "`exclude_layers` leaves nothing to draw", "Exclude fewer layers"
    elif selection.layers:
        cause, mend = "`layers` selects nothing to draw", "Name one of its layers"
    elif any(layer.cels for layer in layers):
        cause, mend = "every layer is hidden or a reference", "Show a layer"
    else:
        return
    listed = ", ".join(repr(layer.path) for layer in layers[:_MOST_LISTED]) or "none"
    if len(layers) > _MOST_LISTED:
        listed += f" and {len(layers) - _MOST_LISTED:,} more"
    yield (
        f"{cause}, so the frames are blank (the file's layers: {listed})",
        f"{mend}, or exclude the file",
    )
