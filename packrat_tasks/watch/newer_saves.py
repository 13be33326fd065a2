"""Noticing that a slow bake has been overtaken: its art was saved again while it ran."""

import time

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.scan import Scan
from packrat_tasks.model.settings import Job
from packrat_tasks.watch.debounce import Debouncer

_BRIEF_RUN = 0.25  # seconds for which a run is left alone, as it may be about to end
_MOST_IN_A_ROW = 3  # so that art which keeps changing does not hold up every atlas for ever


class NewerSaves:
    def __init__(self, builder: Builder, events: Debouncer) -> None:
        self._builder, self._events = builder, events
        self._began = self._checked = 0.0
        self._in_a_row = 0

    def run_began(self) -> None:
        self._began = self._checked = time.monotonic()

    def run_completed(self) -> None:
        self._in_a_row = 0

    def overtake(self, job: Job, scan: Scan) -> bool:
        """Whether to give up the run. The pages and bands that it has finished stay cached."""
        if time.monotonic() - self._began < _BRIEF_RUN or self._in_a_row >= _MOST_IN_A_ROW:
            return False
        if not self._events.has_save(job.id, since=self._checked):
            return False
        self._checked = time.monotonic()
        is_overtaken = self._builder.scan(job).sources != scan.sources
        self._in_a_row += is_overtaken
        return is_overtaken
