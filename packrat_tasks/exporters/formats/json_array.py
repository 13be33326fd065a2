"""TexturePacker's JSON Array, one file for each page."""

from functools import partial

from packrat_tasks.exporters.base import Exporter
from packrat_tasks.exporters.formats.texture_packer import (
    PLAIN_OPTIONS,
    array_record,
    listed_twice,
    page_files,
)

EXPORTER = Exporter(
    ".json",
    partial(page_files, record=array_record, brackets="[]"),
    options=PLAIN_OPTIONS,
    errors=(listed_twice,),
)
