"""TexturePacker's JSON Array, one file for each page."""

from collections.abc import Iterator

from packrat_tasks.exporters.base import Exporter, link
from packrat_tasks.exporters.json_text import block, encode, fields, frame_fields
from packrat_tasks.model import FormatChoice, PackedAtlas, Sprite


def export(atlas: PackedAtlas, choice: FormatChoice) -> Iterator[tuple[str, str]]:
    for page in atlas.pages:
        path = page.stem + choice.suffix
        meta: dict[str, object] = {
            "app": "https://www.codeandweb.com/texturepacker",  # these two name the dialect
            "version": "1.0",
            "image": link(path, page.image),
            "format": "RGBA8888",
            "size": {"w": page.width, "h": page.height},
            "scale": "1",
        }
        sections = (
            block('"frames": [', map(_record, page.sprites), "]", 1),
            block('"meta": {', fields(meta), "}", 1),
        )
        yield path, block("{", sections, "}\n")


def _record(sprite: Sprite) -> str:
    return f'{{"filename": {encode(sprite.frame.full_name)}, {frame_fields(sprite)}}}'


EXPORTER = Exporter(".json", export)
