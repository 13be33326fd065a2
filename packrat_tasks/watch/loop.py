"""The watch loop: wait for events, scan, run doit if needed, and report the errors."""

import importlib
import os
import time
from typing import NoReturn

from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.memory import return_free_memory
from packrat_tasks.watch import debounce
from packrat_tasks.watch.exec_command import ExecCommand
from packrat_tasks.watch.observer import EventHandler, NoEventsError
from packrat_tasks.watch.scanner import Scans
from packrat_tasks.watch.session import Session
from packrat_tasks.watch.standby import Standby
from packrat_tasks.watch.subscriptions import Affected, Scope, file_events

# Times are in seconds.
_TICK = 1.0  # between checks that the subscriptions still work
_ERROR_DELAY = 0.4  # A new error is held back this long, as its file may be half written.
_FULL_SCAN = 60.0  # between full scans, as macOS does not say when it has lost events
_FIRST_RETRY, _LONGEST_RETRY = 0.5, 30.0  # The delay before a retry doubles each time.
_LONG_RUN = 0.5
_POLL = 0.25
_BUSY_TICK = 0.05  # between checks whether git or another run has finished
_SILENT_WAIT = 2.0  # A longer wait for either gets a warning.
_POLL_DUTY = 0.1  # A large project is polled less often, to take at most this share of a core.
_PRELOADED = (
    "bake.pipeline",
    "bake.steps",
    "bake.variant",
    "layout.search",
    "sources.decode.images.png",
)


class Loop:
    def __init__(self, session: Session, command: ExecCommand | None, *, poll: bool) -> None:
        self._session, self._results, self._command = session, session.results, command
        self._events = session.events
        self._observer = None if poll else EventHandler(self._events)
        self._standby = Standby(session)
        self._waiting_since: float | None = None  # for git or another run
        if self._observer:
            session.other_builds.removed_by_runs = self._observer.removed_by_runs
        self._last_run = self._last_full_scan = time.monotonic()
        self._scan_seconds = 0.0
        self._retry_delay = _FIRST_RETRY

    def close(self) -> None:
        if self._observer:
            self._observer.close()
            self._observer = None

    def start(self) -> bool:
        """Bake what is stale and subscribe to events. False if the command line is wrong."""
        self._run({})
        self._report_errors()
        if self._session.last_run.usage_error:
            return False
        os.environ.pop("PACKRAT_NO_CACHE", None)  # It applies only to the first run.
        for module in _PRELOADED:
            importlib.import_module(f"packrat_tasks.{module}")
        self._update_subscriptions(refresh=True)
        self._step(self._events.take(0))
        return True

    def describe(self) -> str:
        planned = sum(len(plan.atlases) for plan in self._session.plans)
        count = planned if self._session.must_run else len(self._results.latest)
        how = "" if self._observer else " by polling"
        return f"Watching {count} atlas{'' if count == 1 else 'es'}{how}. Ctrl-C stops."

    def watch(self) -> NoReturn:
        while True:
            self._step(self._next_events())

    @property
    def _has_new_errors(self) -> bool:
        return not self._results.are_reported(self._session.errors)

    def _report_errors(self) -> None:
        self._results.report_errors(self._session.errors)

    def _next_events(self) -> set[Affected]:
        """What the next events affect. Empty if it is only time for the periodic checks."""
        if self._observer is None:
            time.sleep(max(_POLL, self._scan_seconds / _POLL_DUTY))
            return {Scope.EVERYTHING}
        if self._waiting_since is not None:
            is_brief = time.monotonic() - self._waiting_since < _SILENT_WAIT
            return self._events.take(_BUSY_TICK if is_brief else _POLL)
        affected = self._events.take(_ERROR_DELAY if self._has_new_errors else _TICK)
        if not affected and time.monotonic() - self._last_full_scan > _FULL_SCAN:
            return {Scope.EVERYTHING}
        return affected

    def _step(self, affected: set[Affected]) -> None:
        session = self._session
        session.guard.check_environment(folders_only=bool(file_events(affected)))
        # Subscribe before scanning, so that whatever the scan misses raises an event.
        if (not affected or Scope.EVERYTHING in affected) and self._subscribe(bool(affected)):
            affected = {Scope.EVERYTHING}
        session.other_runs.make_lock_folder()
        if self._waits_for_run(affected) or self._waits_for_git(affected):
            return
        if self._waiting_since is not None or session.last_run.cancelled:
            affected, self._waiting_since = {Scope.EVERYTHING}, None
            session.last_run.cancelled = False
        session.git.checkpoint()
        session.other_runs.checkpoint()
        if not self._is_on_standby(affected):
            affected = affected or {*session.scanner.unconfirmed}
            self._run_if_needed({Scope.EVERYTHING} if session.must_run else affected)

    def _waits_for_run(self, affected: set[Affected]) -> bool:
        reason = self._session.other_runs.wait_reason()
        if reason and (affected or self._waiting_since is not None):
            self._keep_waiting(reason)
        return reason is not None

    def _waits_for_git(self, affected: set[Affected]) -> bool:
        session, git = self._session, self._session.git
        has_work = session.must_run and not self._standby.is_on
        has_work |= session.should_retry or self._has_new_errors
        has_work |= self._waiting_since is not None
        reason = git.wait_reason() if affected or has_work else None
        if reason and affected:
            # The scan may find art that was saved during a stopped rebase, which ends the wait.
            has_work |= session.needs_run(affected, self._scan(affected))
            reason = git.wait_reason()
        if reason is None:
            self._results.set_wait_reason(None)
        elif has_work:
            self._keep_waiting(reason)
        return reason is not None

    def _keep_waiting(self, reason: Problem) -> None:
        self._waiting_since = self._waiting_since or time.monotonic()
        if time.monotonic() - self._waiting_since > _SILENT_WAIT:
            self._results.set_wait_reason(reason)

    def _is_on_standby(self, affected: set[Affected]) -> bool:
        if self._standby.is_on and not affected:
            return True
        if not self._standby.is_on and affected.isdisjoint((Scope.EVERYTHING, Scope.OUTPUT)):
            return False
        start = time.monotonic()
        if not self._standby.update():
            return False
        if self._session.other_runs.has_started():
            self._events.put({Scope.EVERYTHING})
        self._last_full_scan = time.monotonic()
        self._scan_seconds = min(self._last_full_scan - start, _TICK)
        self._update_subscriptions()
        self._report_errors()
        return True

    def _run_if_needed(self, affected: set[Affected]) -> None:
        session, scans = self._session, self._scan(affected)
        if (affected or session.last_run.broken_config) and session.needs_run(affected, scans):
            if self._observer is None:
                scans = self._scan_until_stable(affected, scans)
            self._run(scans, same_plans=not session.may_change_plans(affected))
            self._update_subscriptions()
            self._retry_delay = _FIRST_RETRY
            if not self._has_new_errors:  # New ones wait for `_ERROR_DELAY`.
                self._report_errors()
        elif self._has_new_errors:
            self._retry_and_report(_ERROR_DELAY)
        elif session.should_retry:
            self._retry_and_report(self._retry_delay)

    def _scan(self, affected: set[Affected]) -> Scans:
        start = time.monotonic()
        scans = self._session.scan(affected)
        if Scope.EVERYTHING in affected:
            self._last_full_scan = time.monotonic()
            self._scan_seconds = self._last_full_scan - start
        return scans

    def _scan_until_stable(self, affected: set[Affected], scans: Scans) -> Scans:
        """Polling cannot see when a save or a checkout ends, so wait for two scans that agree."""
        deadline = time.monotonic() + debounce.LONGEST_WAIT
        while time.monotonic() < deadline:
            edits = sum(len(scan.edits) for scan in scans.values())
            time.sleep(_POLL * 2 if edits > 1 else _POLL / 4)
            earlier, scans = scans, self._scan(affected)
            if [scan.key for scan in scans.values()] == [scan.key for scan in earlier.values()]:
                break
        return scans

    def _run(self, scans: Scans, *, same_plans: bool = False) -> None:
        start = time.monotonic()
        self._session.run(scans, same_plans=same_plans)
        self._last_run = time.monotonic()
        if self._last_run - start > _LONG_RUN:
            return_free_memory()
        if self._session.last_run.cancelled:
            self._events.put({Scope.EVERYTHING})
        if self._command and self._results.change.outputs:
            self._command.trigger(self._results.change)

    def _retry_and_report(self, delay: float) -> None:
        """Once the last run is `delay` old, repeat it if that may help, and report the errors."""
        if time.monotonic() - self._last_run >= delay:
            if self._session.should_retry or not self._session.last_run.finished:
                self._run({})
                self._update_subscriptions()
                self._retry_delay = min(2 * self._retry_delay, _LONGEST_RETRY)
            self._report_errors()

    def _update_subscriptions(self, *, refresh: bool = False) -> None:
        if self._subscribe(refresh):
            self._events.put({Scope.EVERYTHING})

    def _subscribe(self, refresh: bool) -> bool:
        """True if a change may have gone unnoticed. Switches to polling if events fail."""
        if self._observer is None:
            return False
        try:
            return self._observer.subscribe(self._session.watched, refresh=refresh)
        except NoEventsError as error:
            cause = f"the system will not report changes ({error}), so Packrat now polls"
            fix = (
                "Use --poll or, on Linux, raise fs.inotify.max_user_watches and max_user_instances"
            )
            console.warn([Problem("watch", cause, fix)])
            self.close()
            return True
