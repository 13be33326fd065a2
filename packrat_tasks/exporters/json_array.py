"""TexturePacker's JSON Array, one file for each page."""

import json
from collections.abc import Iterator

from packrat_tasks.exporters.base import Exporter, Listed
from packrat_tasks.exporters.json_text import block, listed
from packrat_tasks.exporters.texture_packer import array_record, page_file
from packrat_tasks.model import FormatChoice, PackedAtlas


def export(atlas: PackedAtlas, choice: FormatChoice) -> Iterator[tuple[str, str]]:
    for page in atlas.pages:
        path = page.stem + choice.suffix
        frames = block('"frames": [', map(array_record, page.sprites), "]", 1)
        yield path, page_file(path, page, frames)


def read_back(name: str, text: str) -> list[Listed]:
    data = json.loads(text)
    return [listed(record["filename"], record, data["meta"]["image"]) for record in data["frames"]]


EXPORTER = Exporter(".json", export, read_back)
