"""TexturePacker's JSON Array, one file for each page."""

import json
from collections.abc import Iterator

from packrat_tasks.exporters.base import Exporter, Listed
from packrat_tasks.exporters.json_text import (
    block,
    encode,
    fields,
    frame_fields,
    listed,
    page_fields,
    rect,
)
from packrat_tasks.model import FormatChoice, PackedAtlas, Sprite

_DIALECT = fields(app="https://www.codeandweb.com/texturepacker", version="1.0")


def export(atlas: PackedAtlas, choice: FormatChoice) -> Iterator[tuple[str, str]]:
    for page in atlas.pages:
        path = page.stem + choice.suffix
        sections = (
            block('"frames": [', map(_record, page.sprites), "]", 1),
            block('"meta": {', _DIALECT + page_fields(path, page), "}", 1),
        )
        yield path, block("{", sections, "}\n")


def read_back(name: str, text: str) -> list[Listed]:
    data = json.loads(text)
    return [listed(record["filename"], record, data["meta"]["image"]) for record in data["frames"]]


def _record(sprite: Sprite) -> str:
    frame = sprite.frame
    parts = [f'"filename": {encode(frame.full_name)}', frame_fields(sprite)]
    if frame.pivot:
        parts += fields(pivot={"x": frame.pivot[0], "y": frame.pivot[1]})
    if frame.centre:
        parts += fields(scale9Borders=rect(frame.centre))
    return f"{{{', '.join(parts)}}}"


EXPORTER = Exporter(".json", export, read_back)
