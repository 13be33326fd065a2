"""The watch loop: wait, look, run doit if need be, and tell what came of it."""

import importlib
import os
import time
from collections.abc import Callable
from typing import NoReturn

from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.watch import debounce
from packrat_tasks.watch.debounce import Debouncer
from packrat_tasks.watch.exec_command import ExecCommand
from packrat_tasks.watch.observer import EventHandler, NoEventsError
from packrat_tasks.watch.results import Results
from packrat_tasks.watch.session import Looks, Session
from packrat_tasks.watch.standby import Standby
from packrat_tasks.watch.subscriptions import Concern, Owner

_TICK = 1.0  # seconds between checks that the subscriptions still hear
_GRACE = 0.4  # a half-written file is an error only if nothing more happens for this long
_FULL_SCAN = 60.0  # macOS does not say when it has lost events
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0  # before a hindered run is tried again; it doubles
_POLL = 0.25
_BUSY_TICK = 0.05  # between checks whether git or another run has finished
_SILENCE = 2.0  # a longer wait for them is told of
_POLL_DUTY = 0.1  # a large project is polled less often, to take at most this share of a core
_WARM = ("bake.pipeline", "bake.steps", "layout.search", "sources.decode.images.png")


class Loop:
    def __init__(
        self, session: Session, ledger: Results, hook: ExecCommand | None, *, poll: bool
    ) -> None:
        self._session, self._ledger, self._hook = session, ledger, hook
        self._inbox = Debouncer()
        self._sentry = None if poll else EventHandler(self._inbox)
        self._standby = Standby(session, ledger)
        self._waiting_since: float | None = None  # for git or another run
        if self._sentry:
            session.builds.removed_by_runs = self._sentry.removed_by_runs
        self._last_run = self._last_full_scan = time.monotonic()
        self._scan_seconds = 0.0
        self._pause = _FIRST_PAUSE

    def close(self) -> None:
        if self._sentry:
            self._sentry.close()
            self._sentry = None

    def start(self) -> bool:
        """Bake what is stale and begin to watch. False if the command line makes that futile."""
        self._run({})
        self._ledger.tell(self._session.errors)
        if self._session.lap.misused:
            return False
        os.environ.pop("PACKRAT_NO_CACHE", None)  # It has been obeyed, and must not be for ever.
        for module in _WARM:
            importlib.import_module(f"packrat_tasks.{module}")
        self._cover(afresh=True)
        self._step(self._inbox.take(0))
        return True

    def describe(self) -> str:
        planned = sum(len(plan.atlases) for plan in self._session.plans)
        count = planned if self._session.is_owed else len(self._ledger.reports)
        how = "" if self._sentry else " by polling"
        return f"Watching {count} atlas{'' if count == 1 else 'es'}{how}. Ctrl-C stops."

    def watch(self) -> NoReturn:
        while True:
            self._step(self._wait())

    @property
    def _errors_are_told(self) -> bool:
        return self._ledger.is_told(self._session.errors)

    def _wait(self) -> set[Owner]:
        if self._sentry is None:
            time.sleep(max(_POLL, self._scan_seconds / _POLL_DUTY))
            return {Concern.EVERYTHING}
        if self._waiting_since is not None:
            is_brief = time.monotonic() - self._waiting_since < _SILENCE
            return self._inbox.take(_BUSY_TICK if is_brief else _POLL)
        owners = self._inbox.take(_TICK if self._errors_are_told else _GRACE)
        if not owners and time.monotonic() - self._last_full_scan > _FULL_SCAN:
            return {Concern.EVERYTHING}
        return owners

    def _step(self, owners: set[Owner]) -> None:
        self._session.guard.check_footing()
        # Subscribe before looking, so that whatever the look misses raises an event.
        if (not owners or Concern.EVERYTHING in owners) and self._resubscribed(bool(owners)):
            owners = {Concern.EVERYTHING}
        self._session.others.invite()
        if self._waits_for_run(owners) or self._waits_for_git(owners):
            return
        if self._waiting_since is not None or self._session.lap.called_off:
            owners, self._waiting_since = {Concern.EVERYTHING}, None
            self._session.lap.called_off = False
        self._session.git.note()
        self._session.others.note()
        if not self._stands_by(owners):
            self._act({Concern.EVERYTHING} if self._session.is_owed else owners)

    def _waits_for_run(self, owners: set[Owner]) -> bool:
        run = self._session.others.run()
        if run and (owners or self._waiting_since is not None):
            self._keep_waiting(run)
        return run is not None

    def _keep_waiting(self, reason: Problem) -> None:
        self._waiting_since = self._waiting_since or time.monotonic()
        if time.monotonic() - self._waiting_since > _SILENCE:
            self._ledger.wait_for(reason)

    def _waits_for_git(self, owners: set[Owner]) -> bool:
        session, git = self._session, self._session.git
        is_due = session.is_owed and not self._standby.is_on
        is_due |= session.is_hindered or not self._errors_are_told
        is_due |= self._waiting_since is not None
        operation = git.operation() if owners or is_due else None
        if operation and owners:
            # The look may find art that was saved by hand while a rebase is stopped.
            is_due |= session.needs_run(owners, self._look(owners))
            operation = git.operation()
        if operation is None:
            self._ledger.wait_for(None)
        elif is_due:
            self._keep_waiting(operation)
        return operation is not None

    def _stands_by(self, owners: set[Owner]) -> bool:
        if self._standby.is_on and not owners:
            return True
        if not self._standby.is_on and owners.isdisjoint((Concern.EVERYTHING, Concern.OUTPUT)):
            return False
        start = time.monotonic()
        if not self._standby.holds():
            return False
        if self._session.others.has_come():
            self._inbox.put({Concern.EVERYTHING})
        self._last_full_scan = time.monotonic()
        self._scan_seconds = min(self._last_full_scan - start, _TICK)
        self._cover(afresh=False)
        self._ledger.tell(self._session.errors)
        return True

    def _act(self, owners: set[Owner]) -> None:
        looks = self._look(owners)
        if (owners or self._session.lap.broken_config) and self._session.needs_run(owners, looks):
            self._run(looks if self._sentry else _when_still(looks, lambda: self._look(owners)))
            self._cover(afresh=False)
            self._pause = _FIRST_PAUSE
            if self._errors_are_told:  # A new error waits out the grace.
                self._ledger.tell(self._session.errors)
        elif not self._errors_are_told:
            self._settle(_GRACE)
        elif self._session.is_hindered:
            self._settle(self._pause)

    def _look(self, owners: set[Owner]) -> Looks:
        start = time.monotonic()
        looks = self._session.look_at(owners)
        if Concern.EVERYTHING in owners:
            self._last_full_scan = time.monotonic()
            self._scan_seconds = self._last_full_scan - start
        return looks

    def _run(self, looks: Looks) -> None:
        self._session.run(looks)
        self._last_run = time.monotonic()
        if self._session.lap.called_off:
            self._inbox.put({Concern.EVERYTHING})
        if self._hook and self._ledger.change.outputs:
            self._hook.fire(self._ledger.change)

    def _settle(self, pause: float) -> None:
        """Once the last run is this old, repeat it if that may help, and tell how things stand."""
        if time.monotonic() - self._last_run >= pause:
            if self._session.is_hindered or not self._session.lap.finished:
                self._run({})
                self._cover(afresh=False)
                self._pause = min(2 * self._pause, _LONGEST_PAUSE)
            self._ledger.tell(self._session.errors)

    def _cover(self, *, afresh: bool) -> None:
        if self._resubscribed(afresh):
            self._inbox.put({Concern.EVERYTHING})

    def _resubscribed(self, afresh: bool) -> bool:
        if self._sentry is None:
            return False
        try:
            return self._sentry.cover(self._session.interests, afresh=afresh)
        except NoEventsError as error:
            cause = f"the system will not report changes ({error}), so Packrat now polls"
            fix = (
                "Give --poll or, on Linux, raise fs.inotify.max_user_watches and max_user_instances"
            )
            console.warn([Problem("watch", cause, fix)])
            self.close()
            return True


def _when_still(looks: Looks, look_again: Callable[[], Looks]) -> Looks:
    """Polling sees no end of a save or a checkout, so wait for two looks that agree."""
    deadline = time.monotonic() + debounce.LONGEST_WAIT
    while time.monotonic() < deadline:
        edits = sum(len(status.edits) for status in looks.values())
        time.sleep(_POLL * 2 if edits > 1 else _POLL / 4)
        earlier, looks = looks, look_again()
        if [status.key for status in looks.values()] == [status.key for status in earlier.values()]:
            break
    return looks
