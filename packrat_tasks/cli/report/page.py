"""The file for `--html`. It is written one atlas at a time, and renamed into place at the end."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from packrat_tasks.base.errors import FileChangedError, PackratError, Problem
from packrat_tasks.base.replacing import replacing
from packrat_tasks.cache.keys import digest
from packrat_tasks.cli.files import read_start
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
        self._shown, self._path = path, os.path.realpath(path)
        self._stats: dict[str, AtlasStats] = {}

    def write(self, collect: Callable[[OnAtlas], Findings]) -> Findings:
        """Collect the figures and write the page. A failure leaves any existing file as it was."""
        self._refuse_another_file()
        try:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with replacing(self._path) as file:
                file.write(standalone.opening())
                findings = collect(partial(self._add, file))
                file.write(self._closing(findings))
                self._refuse_another_file()
        except OSError as error:
            cause = f"cannot be written ({error.strerror})"
            fix = "Give --html a path in a writable folder, on a disk with free space"
            raise PackratError([Problem(self._shown, cause, fix)]) from error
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
        overview = tables.tables_of(findings)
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
            "overBudget": any(edition.over for edition in atlas.editions),
            "costs": _table(tables.costs([atlas])),
            "costliest": _table(tables.costliest(atlas.costliest)),
        }

    def _refuse_another_file(self) -> None:
        mark = standalone.MARK.encode()
        if os.path.lexists(self._path) and read_start(self._path, len(mark)) != mark:
            cause = "is in the way, and is not a report that Packrat wrote"
            raise PackratError([Problem(self._shown, cause, "Give --html another name")])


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
