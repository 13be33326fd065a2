"""What a look at an atlas came to, for people and for `PACKRAT_REPORT`."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.file_lock import locked
from packrat_tasks.model.settings import Job

Outcome = Literal["up-to-date", "restored", "baked", "failed"]


class Report:
    """Filled in as a bake goes on, so that a failed one still says what it did."""

    def __init__(self, job: Job, status: Scan) -> None:
        self.job = job
        self.status = status  # the latest look
        self.record = status.record  # of the outputs as they now stand
        self.outcome: Outcome = "up-to-date"
        self.reasons = status.reasons
        self.hashed = set(status.hashed)
        self.decoded: set[str] = set()
        self.packed = False
        self.bands_encoded = 0
        self.written: list[str] = []
        self.seconds = status.seconds
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.art_warnings: list[Problem] = []  # as far as the steps got; a product has its own

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start

    def fail(self, problems: Iterable[Problem]) -> None:
        self.outcome, self.problems = "failed", list(problems)
        self.warnings += self.art_warnings

    def look_again(self, status: Scan) -> None:
        self.status, self.record = status, status.record
        self.reasons = status.reasons or self.reasons
        self.hashed |= status.hashed

    def adopt(self, earlier: "Report") -> bool:
        """Count earlier work as this bake's, if it was of the same inputs."""
        if earlier.status.key != self.status.key or self.status.problems:
            return False
        self.outcome, self.decoded, self.packed = earlier.outcome, earlier.decoded, earlier.packed
        self.bands_encoded = earlier.bands_encoded
        self.seconds += earlier.seconds
        return True

    def line(self) -> str | None:
        """Why the atlas was stale, its pages, their occupancy and the time taken."""
        if self.record is None or self.outcome not in ("baked", "restored"):
            return None
        why = self.reasons[0] + (", and more" if self.reasons[1:] else "")
        sizes = self.record.stats.page_sizes
        pages = "1 page of {}x{}".format(*sizes[0]) if len(sizes) == 1 else f"{len(sizes)} pages"
        full = f", {self.record.stats.occupancy:.0%} full" if sizes else ""
        name, scales = self.job.recipe.name, self.job.recipe.settings.scales
        variant = f" at {scales[0]:g}x" if scales[1:] else ""
        return f"{name}: {self.outcome} ({why}): {pages}{variant}{full}, {self.seconds:.2f} s"

    def append_to(self, path: str) -> None:
        """Add one JSON line, in one write so that parallel builds do not mingle theirs."""
        fields = {
            "atlas": self.job.recipe.name,
            "outcome": self.outcome,
            "reasons": self.reasons,
            "sources": len(self.status.sources),
            "hashed": len(self.hashed),
            "decoded": len(self.decoded),
            "packed": self.packed,
            "bands": self.record.stats.bands if self.record else 0,
            "bands_encoded": self.bands_encoded,
            "written": self.written,
            "seconds": round(self.seconds, 4),
        }
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # On Windows, an append is a seek and then a write, and another process can come between.
        turn = locked(f"{path}.lock") if sys.platform == "win32" else nullcontext()
        with turn, open(path, "ab") as file:
            file.write(json.dumps(fields).encode() + b"\n")
