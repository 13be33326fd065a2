"""Which layers and frames a `Selection` picks from a document."""

from collections.abc import Callable
from typing import NamedTuple

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model.tags import Selection, Tag, tag_paths
from packrat_tasks.sources.decode.aseprite.cursor import unsupported
from packrat_tasks.sources.decode.aseprite.document import Document, Kind, Layer


class Choice(NamedTuple):
    """The layers that one part draws, bottom to top and without groups."""

    name: str
    layers: list[Layer]
    hidden: list[Layer]  # of a split group: those that it would draw if they were shown


def choose_frames(document: Document, selection: Selection) -> tuple[list[int], list[Tag]]:
    """The numbers of the frames that are kept, and the tags that are, not yet renumbered."""
    count = len(document.frames)
    excluded = matcher(selection.exclude_tags)
    dropped: list[Tag] = []
    kept: list[Tag] = []
    for tag, path in zip(document.tags, tag_paths(document.tags), strict=True):
        if tag.first < count:
            tags = dropped if excluded.match(composed(tag.name)) or excluded.match(path) else kept
            tags.append(tag._replace(last=min(tag.last, count - 1)))
    wanted = bytearray(b"\1" * count)
    for tags, mark in ((dropped, b"\0"), (kept, b"\1")):
        for tag in tags:
            wanted[tag.first : tag.last + 1] = mark * (tag.last + 1 - tag.first)
    if not any(wanted):
        raise BadArtError("`exclude_tags` leaves it no frame", "Tag less, or `exclude` the file")
    return [number for number in range(count) if wanted[number]], kept


def choose_layers(document: Document, selection: Selection) -> list[Choice]:
    """At least one part. No layer is in two: it goes with its innermost match in `split_layers`."""
    drawn, hidden = drawn_and_hidden(document.layers, selection)
    for layer in drawn:
        if layer.kind > max(Kind):
            raise unsupported(f"a layer of type {layer.kind}, {layer.path!r}")

    split = selection.split_layers
    is_split = _matches(("**",) if split is True else split or ())
    is_named_in_split = _named_in_split(selection)
    owners: dict[int | None, Layer | None] = {None: None}  # the layer that names each layer's part
    for layer in document.layers:
        owners[layer.number] = layer if is_split(layer) else owners[layer.parent]

    choices: dict[int | None, Choice] = {}

    def part(owner: Layer | None) -> Choice:
        choice = Choice(owner.path if owner else "", [], [])
        return choices.setdefault(owner.number if owner else None, choice)

    for layer in drawn:
        part(owners[layer.number]).layers.append(layer)
    for layer in hidden:
        if layer.cels and (owner := owners[layer.number]) and is_named_in_split(owner):
            part(owner).hidden.append(layer)
    names: set[str] = set()
    for name, _, _ in choices.values():
        if name in names:
            cause = f"several layers are named {name!r}, so they cannot be split apart"
            raise BadArtError(cause, "Give each its own name")
        names.add(name)
    return list(choices.values()) or [part(None)]


def drawn_and_hidden(layers: list[Layer], selection: Selection) -> tuple[list[Layer], list[Layer]]:
    """The selected layers, without groups: those that are drawn, and those that are not."""
    is_named, is_excluded = _matches(selection.layers), _matches(selection.exclude_layers)
    is_named_in_split = _named_in_split(selection)
    selected: dict[int | None, bool] = {None: not selection.layers}
    shown: dict[int | None, bool] = {None: True}
    excluded: dict[int | None, bool] = {None: False}
    drawn: list[Layer] = []
    hidden: list[Layer] = []
    for layer in layers:
        number, parent, named = layer.number, layer.parent, is_named(layer)
        selected[number] = named or selected[parent]
        shown[number] = named or is_named_in_split(layer) or (layer.visible and shown[parent])
        excluded[number] = is_excluded(layer) or layer.reference or excluded[parent]
        if selected[number] and not excluded[number] and layer.kind != Kind.GROUP:
            (drawn if shown[number] else hidden).append(layer)
    return drawn, hidden


def _named_in_split(selection: Selection) -> Callable[[Layer], bool]:
    """Whether `split_layers` names a layer. Neither `true` nor a glob of only stars names any."""
    split = selection.split_layers
    return _matches(() if isinstance(split, bool) else tuple(g for g in split if g.strip("*/")))


def _matches(globs: tuple[str, ...]) -> Callable[[Layer], bool]:
    match = matcher(globs).match
    return lambda layer: bool(match(layer.path) or match(composed(layer.name)))
