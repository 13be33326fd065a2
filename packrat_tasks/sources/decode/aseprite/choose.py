"""Which layers and frames a `Selection` picks from a document."""

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.model.tags import Selection, Tag, tag_paths
from packrat_tasks.sources.decode.aseprite.cursor import unsupported
from packrat_tasks.sources.decode.aseprite.document import Document, Kind, Layer
from packrat_tasks.sources.decode.layer_choice import Choice, drawn_and_hidden, split_into_parts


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


def choose_layers(document: Document, selection: Selection) -> list[Choice[Layer]]:
    """As `split_into_parts`, but refuses a kind of layer that a later Aseprite has added."""
    drawn, _ = drawn_and_hidden(document.layers, selection)
    for layer in drawn:
        if layer.kind > max(Kind):
            raise unsupported(f"a layer of type {layer.kind}, {layer.path!r}")

    return split_into_parts(document.layers, selection)
