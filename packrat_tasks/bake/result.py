"""What came of an atlas in one run, for people and for `PACKRAT_REPORT`."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Literal, NamedTuple

from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.file_lock import locked
from packrat_tasks.cache.records import Record
from packrat_tasks.model.atlas import BakedFiles, Edition
from packrat_tasks.model.settings import Job
from packrat_tasks.model.work import Work

if TYPE_CHECKING:
    from packrat_tasks.bake.pipeline import StepResult

Outcome = Literal["up-to-date", "restored", "baked", "failed"]


class Written(NamedTuple):
    """The result of the write step."""

    scan: Scan  # with the layout lock that was written
    record: Record
    files: list[str]
    has_changed: bool  # whether any file was written or removed
    warnings: list[Problem]


class BakeResult(NamedTuple):
    """A failed bake still says what it did."""

    job: Job
    scan: Scan  # the latest
    record: Record | None  # of the outputs as they now stand
    outcome: Outcome
    reasons: Sequence[str]
    hashed: frozenset[str]
    seconds: float
    work: Work = Work()
    written: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    warnings: Sequence[Problem] = ()

    def line(self) -> str | None:
        """Why the atlas was stale, its pages, their occupancy and the time taken."""
        if self.record is None or self.outcome not in ("baked", "restored"):
            return None
        why = self.reasons[0] + (", and more" if self.reasons[1:] else "")
        sizes = self.record.stats.page_sizes
        pages = "1 page of {}x{}".format(*sizes[0]) if len(sizes) == 1 else f"{len(sizes)} pages"
        full = f", {self.record.stats.occupancy:.0%} full" if sizes else ""
        first, *others = self.job.recipe.variants
        pages += f" at {first.scale:g}x" if others else ""
        return f"{first.atlas}: {self.outcome} ({why}): {pages}{full}, {self.seconds:.2f} s"

    def append_to(self, path: str) -> None:
        """Add one JSON line, in one write so that parallel builds do not mingle theirs."""
        fields = {
            "atlas": self.job.recipe.name,
            "outcome": self.outcome,
            "reasons": self.reasons,
            "sources": len(self.scan.sources),
            "hashed": len(self.hashed),
            "decoded": len(self.work.decoded),
            "packed": self.work.packed,
            "bands": self.record.stats.bands if self.record else 0,
            "bands_encoded": self.work.bands_encoded,
            "written": self.written,
            "seconds": round(self.seconds, 4),
        }
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
        # On Windows, an append is a seek and then a write, and another process can come between.
        lock = locked(f"{path}.lock") if sys.platform == "win32" else nullcontext()
        with lock, open(path, "ab") as file:
            file.write(json.dumps(fields).encode() + b"\n")


class Prebaked(NamedTuple):
    """What a helper process made of an atlas before doit reached it."""

    result: BakeResult  # short of the write
    baked: BakedFiles | None = None  # None if it was only scanned

    def fits(self, scan: Scan) -> bool:
        """Whether it was made from the very inputs of a later scan."""
        return bool(self.baked) and self.result.scan.key == scan.key and not scan.problems


def up_to_date(job: Job, scan: Scan) -> BakeResult:
    """The result if no step follows the scan. `with_step` adds the steps that do."""
    return BakeResult(job, scan, scan.record, "up-to-date", scan.reasons, scan.hashed, scan.seconds)


def with_step(result: BakeResult, step: "StepResult") -> BakeResult:
    match step:
        case Scan():
            reasons, hashed = step.reasons or result.reasons, result.hashed | step.hashed
            return result._replace(scan=step, record=step.record, reasons=reasons, hashed=hashed)
        case Edition() | BakedFiles():
            return result
        case Written(scan, record, files, has_changed, warnings):
            if has_changed and result.outcome == "up-to-date":
                result = result._replace(outcome="restored")
            return result._replace(scan=scan, record=record, written=files, warnings=warnings)
        case _:
            return result._replace(outcome="baked", work=result.work.plus(step.work))


def failed(result: BakeResult, problems: Sequence[Problem]) -> BakeResult:
    return result._replace(outcome="failed", problems=problems, warnings=result.work.warnings)
