"""TexturePacker's JSON Hash, one file for each page."""

import json
from functools import partial

from packrat_tasks.exporters.base import Exporter, Listed
from packrat_tasks.exporters.formats.json_text import listed
from packrat_tasks.exporters.formats.texture_packer import hash_record, page_files


def read_back(name: str, text: str) -> list[Listed]:
    data = json.loads(text)
    return [listed(key, record, data["meta"]["image"]) for key, record in data["frames"].items()]


EXPORTER = Exporter(".hash.json", partial(page_files, record=hash_record, brackets="{}"), read_back)
