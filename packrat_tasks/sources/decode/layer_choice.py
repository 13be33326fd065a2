"""Which layers a `Selection` picks from a layered file, and the parts that they form."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model.tags import Selection


class EmptyLayersError(BadArtError):
    """The chosen layers have no pixels to draw, not even hidden ones."""


class Layer(Protocol):
    """Layers are listed from bottom to top, a group before its children."""

    @property
    def number(self) -> int: ...
    @property
    def parent(self) -> int | None: ...
    @property
    def name(self) -> str: ...
    @property
    def path(self) -> str: ...
    @property
    def visible(self) -> bool: ...
    @property
    def reference(self) -> bool: ...
    @property
    def is_group(self) -> bool: ...
    @property
    def has_art(self) -> bool: ...


L = TypeVar("L", bound=Layer)


class Choice(NamedTuple, Generic[L]):
    """The layers that one part draws, bottom to top and without groups."""

    name: str
    layers: list[L]
    hidden: list[L]  # of a split group: those that it would draw if they were shown


def split_into_parts(layers: list[L], selection: Selection) -> list[Choice[L]]:
    """At least one part. No layer is in two: it goes with its innermost match in `split_layers`."""
    drawn, hidden = drawn_and_hidden(layers, selection)
    split = selection.split_layers
    is_split = _matches(("**",) if split is True else split or ())
    is_named_in_split = _named_in_split(selection)
    owners: dict[int | None, L | None] = {None: None}  # the layer that names each layer's part
    for layer in layers:
        owners[layer.number] = layer if is_split(layer) else owners[layer.parent]

    choices: dict[int | None, Choice[L]] = {}

    def part(owner: L | None) -> Choice[L]:
        choice: Choice[L] = Choice(owner.path if owner else "", [], [])
        return choices.setdefault(owner.number if owner else None, choice)

    for layer in drawn:
        part(owners[layer.number]).layers.append(layer)
    for layer in hidden:
        if layer.has_art and (owner := owners[layer.number]) and is_named_in_split(owner):
            part(owner).hidden.append(layer)
    names: set[str] = set()
    for name, _, _ in choices.values():
        if name in names:
            cause = f"several layers are named {name!r}, so they cannot be split apart"
            raise BadArtError(cause, "Give each its own name")
        names.add(name)
    return list(choices.values()) or [part(None)]


def drawn_and_hidden(layers: list[L], selection: Selection) -> tuple[list[L], list[L]]:
    """The selected layers, without groups: those that are drawn, and those that are not."""
    is_named, is_excluded = _matches(selection.layers), _matches(selection.exclude_layers)
    is_named_in_split = _named_in_split(selection)
    selected: dict[int | None, bool] = {None: not selection.layers}
    shown: dict[int | None, bool] = {None: True}
    excluded: dict[int | None, bool] = {None: False}
    drawn: list[L] = []
    hidden: list[L] = []
    for layer in layers:
        number, parent, named = layer.number, layer.parent, is_named(layer)
        selected[number] = named or selected[parent]
        shown[number] = named or is_named_in_split(layer) or (layer.visible and shown[parent])
        excluded[number] = is_excluded(layer) or layer.reference or excluded[parent]
        if selected[number] and not excluded[number] and not layer.is_group:
            (drawn if shown[number] else hidden).append(layer)
    return drawn, hidden


def _named_in_split(selection: Selection) -> Callable[[Layer], bool]:
    """Whether `split_layers` names a layer. Neither `true` nor a glob of only stars names any."""
    split = selection.split_layers
    return _matches(() if isinstance(split, bool) else tuple(g for g in split if g.strip("*/")))


def _matches(globs: tuple[str, ...]) -> Callable[[Layer], bool]:
    match = matcher(globs).match
    return lambda layer: bool(match(layer.path) or match(composed(layer.name)))
