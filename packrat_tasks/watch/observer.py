"""File events from watchdog, and keeping its subscriptions true to the disk."""

import errno
import logging
import os
import sys
from typing import Any, NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import EventEmitter, ObservedWatch

from packrat_tasks.base.names import folded
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.writer import WRITERS_LOCK
from packrat_tasks.watch.debounce import TELLS_OF_CLOSING, Debouncer, State
from packrat_tasks.watch.stamps import identity
from packrat_tasks.watch.subscriptions import Concern, Interests, Subscriptions

# Opening and reading are left out: a build's own reads would start the next.
_KINDS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileClosedEvent),
    *(events.FileMovedEvent, events.FileDeletedEvent, events.FileAttribEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
    events.EventsLostEvent,
]
_STATES: dict[str, State] = {
    events.EVENT_TYPE_MODIFIED: "open" if TELLS_OF_CLOSING else "saved",
    events.EVENT_TYPE_DELETED: "gone",
}

_LOGGERS = ("watchdog", "fsevents")
_OBSERVER_OPTIONS: dict[str, Any] = {}

if sys.platform == "linux":
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    # After a move out of a folder, watchdog holds back all later events for this long.
    InotifyMoveEventGrouper.delay = 0.02
elif sys.platform == "win32":
    from watchdog.observers.winapi import FILE_NOTIFY_CHANGE_LAST_ACCESS, WATCHDOG_FILE_NOTIFY_FLAGS

    _OBSERVER_OPTIONS = {
        "timeout": 0.05,  # for which each event is held back; the default is a second
        "notify_filter": WATCHDOG_FILE_NOTIFY_FLAGS & ~FILE_NOTIFY_CHANGE_LAST_ACCESS,
    }


class _Watch(NamedTuple):
    handle: ObservedWatch
    identity: tuple[int, int] | None  # of the folder, as it was then


class NoEventsError(Exception):
    """The system will not report changes, so they must be polled for. The argument says why."""


class EventHandler(events.FileSystemEventHandler):
    """Puts in the inbox what happens in a territory."""

    def __init__(self, inbox: Debouncer) -> None:
        self.removed_by_runs: set[str] = set()  # manifests that went while their folder was locked
        self._locked: frozenset[str] = frozenset()
        self._inbox = inbox
        self._territory = Subscriptions(Interests())
        self._watches: dict[tuple[str, bool], _Watch] = {}
        self._complaints = _Complaints(inbox)
        for name in _LOGGERS:
            logging.getLogger(name).addHandler(self._complaints)
        self._observer = Observer(**_OBSERVER_OPTIONS)
        self._observer.start()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
        for name in _LOGGERS:
            logging.getLogger(name).removeHandler(self._complaints)

    def cover(self, interests: Interests, *, afresh: bool) -> bool:
        """Subscribe as the interests need. True if something may have happened unobserved."""
        if self._complaints.refusal or not self._observer.is_alive():
            raise NoEventsError(self._complaints.refusal or "the observer stopped")
        deaf = self._deaf()
        before = self._territory
        if afresh or deaf or interests != before.interests:
            self._territory = Subscriptions(interests)
        wanted = set(self._territory.subscriptions.items())
        for key in deaf | (self._watches.keys() - wanted):
            self._observer.unschedule(self._watches.pop(key).handle)
        new = wanted - self._watches.keys()
        for folder, recursive in sorted(new):
            self._subscribe(folder, recursive)
        return bool(new) or self._territory.reaches_beyond(before)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._inbox.put({Concern.EVERYTHING})
            return
        state = _STATES.get(event.event_type, "saved")
        # Windows tells of a deleted folder as of a file.
        may_be_folder = event.is_directory or (state == "gone" and sys.platform == "win32")
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        self._note_removal(event.event_type, folded(source))
        for path, told in ((source, None if destination else state), (destination, state)):
            if path and (owners := self._territory.concerned(path, may_be_folder)):
                ours = owners == {Concern.OUTPUT} or self._territory.is_output(path)
                self._inbox.put(owners, path, None if ours else told)

    def _note_removal(self, kind: str, path: str) -> None:
        """Only the order of events tells a run that has another cache from `rm`."""
        if path.endswith(WRITERS_LOCK):
            folder = {path.removesuffix(WRITERS_LOCK)}
            if kind == events.EVENT_TYPE_CREATED:
                self._locked |= folder
            elif kind == events.EVENT_TYPE_DELETED:
                self._locked -= folder
        elif path.endswith(MANIFEST) and kind == events.EVENT_TYPE_DELETED:
            if path.startswith(tuple(self._locked)):
                self.removed_by_runs.add(path)
            else:
                self.removed_by_runs.discard(path)

    def _deaf(self) -> set[tuple[str, bool]]:
        """A subscription follows its folder, so it goes deaf when that is renamed or replaced."""
        alive = {emitter.watch for emitter in self._observer.emitters if _hears(emitter)}
        ended = {key for key, watch in self._watches.items() if watch.handle not in alive}
        moved = {key for key, watch in self._watches.items() if watch.identity != identity(key[0])}
        # On Windows, watchdog takes a drive that cannot report changes for a deleted folder.
        if sys.platform == "win32" and ended - moved:
            raise NoEventsError("the drive does not support it, or has failed")
        return ended | moved

    def _subscribe(self, folder: str, recursive: bool) -> None:
        found = identity(folder)
        # macOS watches all below in any case. If told not to, watchdog drops the events of
        # subfolders that come and go, and all events if the disk spells the path otherwise.
        deep = recursive or sys.platform == "darwin"
        try:
            handle = self._observer.schedule(self, folder, recursive=deep, event_filter=_KINDS)
        except Exception as error:  # Only Linux raises OSError.
            gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            if not gone and os.path.isdir(folder):
                why = getattr(error, "strerror", None) or f"{folder} cannot be watched"
                raise NoEventsError(why) from error
            self._inbox.put({Concern.EVERYTHING})  # It has just gone, so cover afresh.
        else:
            self._watches[folder, recursive] = _Watch(handle, found)


class _Complaints(logging.Handler):
    """watchdog only logs it when the system's limit on watches refuses a new folder."""

    def __init__(self, inbox: Debouncer) -> None:
        super().__init__(logging.WARNING)
        self.refusal: str | None = None
        self._inbox = inbox

    def emit(self, record: logging.LogRecord) -> None:
        for item in (*(record.args or ()), *(record.exc_info or ())):
            if isinstance(item, OSError) and item.errno in (errno.ENOSPC, errno.EMFILE):
                self.refusal = item.strerror
        self._inbox.put({Concern.EVERYTHING})


def _hears(emitter: EventEmitter) -> bool:
    """On Windows an inner thread reads the changes, and the emitter outlives it."""
    inner = getattr(getattr(emitter, "_reader", None), "_reader_thread", None)
    return emitter.is_alive() and (inner is None or inner.is_alive())
