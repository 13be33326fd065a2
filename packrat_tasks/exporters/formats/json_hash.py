"""TexturePacker's JSON Hash, one file for each page."""

from functools import partial

from packrat_tasks.exporters.base import Exporter
from packrat_tasks.exporters.formats.texture_packer import (
    PLAIN_OPTIONS,
    hash_record,
    listed_twice,
    page_files,
)

EXPORTER = Exporter(
    ".hash.json",
    partial(page_files, record=hash_record, brackets="{}"),
    options=PLAIN_OPTIONS,
    errors=(listed_twice,),
)
