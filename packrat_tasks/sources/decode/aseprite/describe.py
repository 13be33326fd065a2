"""A document's markup, renumbered to the frames that are kept."""

from bisect import bisect_left
from typing import Any

from packrat_tasks.model.tags import Markup, Slice, Tag, Timeline
from packrat_tasks.sources.decode.aseprite.document import Document, Kind, Layer


def describe(
    document: Document, parts: list[list[Layer]], kept_tags: list[Tag], kept: list[int]
) -> list[Markup]:
    """The markup of each part, given the layers it draws and the sorted numbers of its frames."""
    tags, slices = _tags(kept_tags, kept), _slices(document, kept)
    whole = _timeline(document, kept) if len(tags) < len(document.tags) else None
    return [Markup(tags, slices, _layers(document, drawn, kept), whole) for drawn in parts]


def _timeline(document: Document, kept: list[int]) -> Timeline:
    count = len(document.frames)
    tags = (t._replace(last=min(t.last, count - 1)) for t in document.tags if t.first < count)
    return Timeline(tuple(tags), count, tuple(kept))


def _tags(tags: list[Tag], kept: list[int]) -> tuple[Tag, ...]:
    """Tags whose frames are all kept, in Aseprite's order: by start, and the outer first."""
    return tuple(
        tag._replace(first=bisect_left(kept, tag.first), last=bisect_left(kept, tag.last))
        for tag in sorted(tags, key=lambda tag: (tag.first, -tag.last))
    )


def _slices(document: Document, kept: list[int]) -> tuple[Slice, ...]:
    """The slices, such that each kept frame has the key in force that it had before."""
    if len(kept) == len(document.frames):
        return tuple(document.slices)  # with any keys past the end, which Aseprite exports too
    slices = []
    for whole in document.slices:
        moved = {bisect_left(kept, key.frame): key for key in whole.keys if key.frame <= kept[-1]}
        if moved:
            keys = tuple(key._replace(frame=frame) for frame, key in moved.items())
            slices.append(whole._replace(keys=keys))
    return tuple(slices)


def _layers(document: Document, drawn: list[Layer], kept: list[int]) -> tuple[dict[str, Any], ...]:
    """The layers drawn and the groups around them, as Aseprite's JSON export lists them."""
    listed: set[int] = set()
    for layer in drawn:
        number: int | None = layer.number
        while number is not None and number not in listed:
            listed.add(number)
            number = document.layers[number].parent
    return tuple(_layer(document, document.layers[number], kept) for number in sorted(listed))


def _layer(document: Document, layer: Layer, kept: list[int]) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": layer.name}
    if layer.parent is not None:
        entry["group"] = document.layers[layer.parent].name
    if layer.kind != Kind.GROUP:
        entry |= {"opacity": layer.opacity, "blendMode": layer.mode.name.lower()}
    entry |= layer.user
    cels = [
        {"frame": frame}
        | ({"opacity": cel.opacity} if cel.opacity != 255 else {})
        | ({"zIndex": cel.z_index} if cel.z_index else {})
        | cel.user
        for number, cel in layer.cels.items()
        if cel.z_index or cel.user
        if number <= kept[-1] and kept[frame := bisect_left(kept, number)] == number
    ]
    return entry | {"cels": cels} if cels else entry
