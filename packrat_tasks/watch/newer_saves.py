"""Noticing that a slow bake has been overtaken: its art was saved again while it ran."""

import time
from collections import Counter

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.scan import Scan
from packrat_tasks.model.settings import AtlasId, Job
from packrat_tasks.watch.debounce import Debouncer

_BRIEF_RUN = 0.25  # seconds for which a run is left alone, as it may be about to end
_MOST_IN_A_ROW = 3  # so that art which keeps changing is still baked now and then


class NewerSaves:
    def __init__(self, builder: Builder) -> None:
        self.events = Debouncer()
        self._builder = builder
        self._began = self._checked = 0.0
        self._in_a_row = Counter[AtlasId]()

    def run_began(self) -> None:
        self._began = self._checked = time.monotonic()

    def bake_ended(self, job: Job) -> None:
        self._in_a_row.pop(job.id, None)

    def overtake(self, job: Job, scan: Scan) -> bool:
        """Whether to give up the bake of this scan. Its finished pages and bands stay cached."""
        if time.monotonic() - self._began < _BRIEF_RUN or self._in_a_row[job.id] >= _MOST_IN_A_ROW:
            return False
        if not self.events.has_save(job.id, since=self._checked):
            return False
        self._checked = time.monotonic()
        is_overtaken = self._builder.scan(job).sources != scan.sources
        self._in_a_row[job.id] += is_overtaken
        return is_overtaken
