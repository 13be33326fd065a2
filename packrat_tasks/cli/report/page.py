"""The file for `--html`. It is written one atlas at a time."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from packrat_tasks.base.errors import FileChangedError
from packrat_tasks.cache.keys import digest
from packrat_tasks.cli.page_file import PageFile
from packrat_tasks.cli.report import tables
from packrat_tasks.cli.report.collect import OnAtlas
from packrat_tasks.cli.report.figures import AtlasFigures, Findings
from packrat_tasks.model.atlas import AtlasStats, Edition, Output
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.folder import Folder, read_output
from packrat_tasks.preview import standalone
from packrat_tasks.preview.events import Json, problem_fields, stats_fields


class ReportPage:
    def __init__(self, path: str) -> None:
        self._file = PageFile(path, "report")
        self._stats: dict[str, AtlasStats] = {}

    def write(self, collect: Callable[[OnAtlas], Findings]) -> Findings:
        """Collect the figures and write the page. A failure leaves any existing file as it was."""
        with self._file.writing() as file:
            file.write(standalone.opening())
            findings = collect(partial(self._add, file))
            file.write(self._closing(findings))
        return findings

    def _add(
        self, file: BinaryIO, name: str, job: Job, edition: Edition, stats: AtlasStats
    ) -> None:
        """Like the live preview, the page shows an atlas's first edition."""
        pages = [_with_data(page, Folder(job.workspace)) for page in edition.pages]
        maps = [_with_data(page, Folder(job.workspace)) for page in edition.maps]
        whole = edition._replace(pages=pages, maps=maps)
        file.write(standalone.atlas_part(name, whole, job.recipe.settings))
        self._stats[name] = stats

    def _closing(self, findings: Findings) -> bytes:
        overview = tables.tables_of(findings, all_duplicates=True)
        report = {
            "atlases": [self._entry(atlas) for atlas in findings.atlases],
            "errors": [problem_fields(error) for error in findings.errors],
            "tables": [_table(table) for table in overview],
        }
        errors = [f"error: {error.problem}" for error in findings.errors]
        return standalone.closing(report, "\n".join([*errors, *tables.as_lines(overview)]))

    def _entry(self, atlas: AtlasFigures) -> Json:
        return {
            "name": atlas.name,
            **stats_fields(self._stats[atlas.name]),
            "scaleLabel": atlas.scale_label,
            "costliestScaleLabel": atlas.costliest[0].scale_label if atlas.costliest else "",
            "overBudget": any(edition.over for edition in atlas.editions),
            "costs": _table(tables.costs([atlas])),
            "costliest": _table(tables.costliest(atlas.costliest)),
        }


def _with_data(file: Output, folder: Folder) -> Output:
    """A page with its bytes. The steps omit them if the output folder already has the file."""
    if file.data is not None:
        return file
    with suppress(OSError):
        if digest(data := read_output(folder.full(file.path))) == file.digest:
            return file._replace(data=data)
    raise FileChangedError(folder.shown(file.path))


def _table(table: tables.Table) -> Json:
    rows = [row._asdict() for row in table.rows]
    return table._asdict() | {"rows": rows, "numeric": table.numeric}
