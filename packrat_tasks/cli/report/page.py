"""The file of `--html`. It grows an atlas at a time under another name, and arrives whole."""

import os
from contextlib import suppress
from typing import Any, Self

from packrat_tasks.cli.report import tables
from packrat_tasks.cli.report.figures import AtlasFigures, Findings
from packrat_tasks.errors import PackratError, Problem, StaleLookError
from packrat_tasks.model import Extent, Job, Output
from packrat_tasks.steps import Made
from packrat_tasks.store.folder import Folder, read_output
from packrat_tasks.store.keys import digest
from packrat_tasks.watch.preview import standalone
from packrat_tasks.watch.preview.events import extent_fields, fault_fields


class ReportPage:
    """Unless `finish` is called before the `with` ends, the file stays as it was."""

    def __init__(self, path: str) -> None:
        self._shown, self._path = path, os.path.realpath(path)
        self._folder, name = os.path.split(self._path)
        self._draft = os.path.join(self._folder, f".{name}.{os.getpid()}.part")
        self._extents: dict[str, Extent] = {}

    def __enter__(self) -> Self:
        self._refuse_a_stranger()
        try:
            os.makedirs(self._folder, exist_ok=True)
            self._file = open(self._draft, "wb")
        except OSError as error:
            raise self._unwritable(error) from error
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with suppress(OSError):
            self._file.close()
        with suppress(OSError):
            os.remove(self._draft)
        if isinstance(error, OSError):
            raise self._unwritable(error) from error

    def add(self, name: str, job: Job, made: Made) -> None:
        """Like the live preview, the page shows an atlas's first edition."""
        edition = made.editions[0]
        pages = [_with_data(file, Folder(job.workspace)) for file in edition.pages]
        self._write(standalone.atlas_part(name, edition._replace(pages=pages)))
        self._extents[name] = made.product.extent

    def finish(self, findings: Findings) -> None:
        overview = tables.tables_of(findings)
        report = {
            "atlases": [self._entry(atlas) for atlas in findings.atlases],
            "errors": [fault_fields(fault) for fault in findings.errors],
            "tables": [_table(table) for table in overview],
        }
        errors = [f"error: {fault.problem}" for fault in findings.errors]
        self._write(standalone.closing(report, "\n".join([*errors, *tables.as_lines(overview)])))
        self._file.close()
        self._refuse_a_stranger()
        os.replace(self._draft, self._path)

    def _write(self, part: bytes) -> None:
        self._file.write(part if self._file.tell() else standalone.opening() + part)

    def _entry(self, atlas: AtlasFigures) -> dict[str, Any]:
        return {
            "name": atlas.name,
            **extent_fields(self._extents[atlas.name]),
            "overBudget": any(edition.over for edition in atlas.editions),
            "costs": _table(tables.costs([atlas])),
            "costliest": _table(tables.costliest(atlas.costliest)),
        }

    def _refuse_a_stranger(self) -> None:
        if os.path.lexists(self._path) and not standalone.is_page(self._path):
            cause = "is in the way, and is not a report that Packrat wrote"
            raise PackratError([Problem(self._shown, cause, "Give --html another name")])

    def _unwritable(self, error: OSError) -> PackratError:
        mend = "Give --html a path in a writable folder, on a disk with room"
        return PackratError([Problem(self._shown, f"cannot be written ({error.strerror})", mend)])


def _with_data(file: Output, folder: Folder) -> Output:
    """The steps leave out the bytes that the output folder holds."""
    if file.data is not None:
        return file
    with suppress(OSError):
        if digest(data := read_output(folder.full(file.path))) == file.digest:
            return file._replace(data=data)
    raise StaleLookError(folder.shown(file.path))


def _table(table: tables.Table) -> dict[str, Any]:
    rows = [row._asdict() for row in table.rows]
    return table._asdict() | {"rows": rows, "numeric": table.numeric}
