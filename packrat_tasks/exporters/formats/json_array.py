"""TexturePacker's JSON Array, one file for each page."""

import json
from functools import partial

from packrat_tasks.exporters.base import Exporter, Listed
from packrat_tasks.exporters.formats.json_text import listed
from packrat_tasks.exporters.formats.texture_packer import array_record, page_files


def read_back(name: str, text: str) -> list[Listed]:
    data = json.loads(text)
    return [listed(record["filename"], record, data["meta"]["image"]) for record in data["frames"]]


EXPORTER = Exporter(".json", partial(page_files, record=array_record, brackets="[]"), read_back)
