"""File events from watchdog, and keeping its subscriptions in step with the disk."""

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
from packrat_tasks.watch.debounce import HAS_CLOSE_EVENTS, Debouncer, State
from packrat_tasks.watch.stamps import identity
from packrat_tasks.watch.subscriptions import Scope, Subscriptions, WatchedPaths

# Opening and reading are left out: a build's own reads would start the next.
_KINDS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileClosedEvent),
    *(events.FileMovedEvent, events.FileDeletedEvent, events.FileAttribEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
    events.EventsLostEvent,
]
_STATES: dict[str, State] = {
    events.EVENT_TYPE_MODIFIED: "open" if HAS_CLOSE_EVENTS else "saved",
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
    identity: tuple[int, int] | None  # of the folder when the watch began


class NoEventsError(Exception):
    """The system will not report changes, so they must be polled for. The argument says why."""


class EventHandler(events.FileSystemEventHandler):
    """Subscribes to the watched paths, and passes their events to the debouncer."""

    def __init__(self, debouncer: Debouncer) -> None:
        self.removed_by_runs: set[str] = set()  # manifests deleted under their folder's lock
        self._locked: frozenset[str] = frozenset()
        self._debouncer = debouncer
        self._subscriptions = Subscriptions(WatchedPaths())
        self._watches: dict[tuple[str, bool], _Watch] = {}
        self._log = _LogHandler(debouncer)
        for name in _LOGGERS:
            logging.getLogger(name).addHandler(self._log)
        self._observer = Observer(**_OBSERVER_OPTIONS)
        self._observer.start()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
        for name in _LOGGERS:
            logging.getLogger(name).removeHandler(self._log)

    def subscribe(self, paths: WatchedPaths, *, refresh: bool) -> bool:
        """Update the subscriptions. True if a change may have gone unnoticed.

        `refresh` resolves the paths against the disk again, even if they are the same as before.
        """
        if self._log.limit_error or not self._observer.is_alive():
            raise NoEventsError(self._log.limit_error or "the observer stopped")
        broken = self._broken_watches()
        before = self._subscriptions
        if refresh or broken or paths != before.paths:
            self._subscriptions = Subscriptions(paths)
        wanted = set(self._subscriptions.folders.items())
        for key in broken | (self._watches.keys() - wanted):
            self._observer.unschedule(self._watches.pop(key).handle)
        new = wanted - self._watches.keys()
        for folder, recursive in sorted(new):
            self._add_watch(folder, recursive)
        return bool(new) or self._subscriptions.has_paths_beyond(before)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._debouncer.put({Scope.EVERYTHING})
            return
        state = _STATES.get(event.event_type, "saved")
        # Windows reports a deleted folder as a file.
        may_be_folder = event.is_directory or (state == "gone" and sys.platform == "win32")
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        self._track_removal(event.event_type, folded(source))
        for path, reported in ((source, None if destination else state), (destination, state)):
            if path and (affected := self._subscriptions.affected_by(path, may_be_folder)):
                is_output = affected == {Scope.OUTPUT} or self._subscriptions.is_output(path)
                self._debouncer.put(affected, path, None if is_output else reported)

    def _track_removal(self, kind: str, path: str) -> None:
        """Only the order of events distinguishes `rm` from a run that uses another cache."""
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

    def _broken_watches(self) -> set[tuple[str, bool]]:
        """A watch stays with its folder, so it breaks when that is renamed or replaced."""
        alive = {emitter.watch for emitter in self._observer.emitters if _is_running(emitter)}
        ended = {key for key, watch in self._watches.items() if watch.handle not in alive}
        moved = {key for key, watch in self._watches.items() if watch.identity != identity(key[0])}
        # On Windows, watchdog takes a drive that cannot report changes for a deleted folder.
        if sys.platform == "win32" and ended - moved:
            raise NoEventsError("the drive does not support it, or has failed")
        return ended | moved

    def _add_watch(self, folder: str, recursive: bool) -> None:
        found = identity(folder)
        # macOS always watches recursively. With `recursive` off, watchdog drops the events of
        # subfolders that come and go, and all events if the disk spells the path differently.
        deep = recursive or sys.platform == "darwin"
        try:
            handle = self._observer.schedule(self, folder, recursive=deep, event_filter=_KINDS)
        except Exception as error:  # Only Linux raises OSError.
            gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            if not gone and os.path.isdir(folder):
                why = getattr(error, "strerror", None) or f"{folder} cannot be watched"
                raise NoEventsError(why) from error
            self._debouncer.put({Scope.EVERYTHING})  # It has just been removed, so subscribe again.
        else:
            self._watches[folder, recursive] = _Watch(handle, found)


class _LogHandler(logging.Handler):
    """When a new folder exceeds the system's limit on watches, watchdog only logs it."""

    def __init__(self, debouncer: Debouncer) -> None:
        super().__init__(logging.WARNING)
        self.limit_error: str | None = None
        self._debouncer = debouncer

    def emit(self, record: logging.LogRecord) -> None:
        for item in (*(record.args or ()), *(record.exc_info or ())):
            if isinstance(item, OSError) and item.errno in (errno.ENOSPC, errno.EMFILE):
                self.limit_error = item.strerror
        self._debouncer.put({Scope.EVERYTHING})


def _is_running(emitter: EventEmitter) -> bool:
    """On Windows an inner thread reads the changes, and the emitter outlives it."""
    inner = getattr(getattr(emitter, "_reader", None), "_reader_thread", None)
    return emitter.is_alive() and (inner is None or inner.is_alive())
