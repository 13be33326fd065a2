"""File events from watchdog, and keeping its subscriptions true to the disk."""

import errno
import logging
import os
import sys
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from packrat_tasks.watch.inbox import TELLS_OF_CLOSING, Inbox, State
from packrat_tasks.watch.territory import Concern, Interests, Territory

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

if sys.platform == "linux":
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    # After a move out of a folder, watchdog holds back all later events for this long.
    InotifyMoveEventGrouper.delay = 0.02

Identity = tuple[int, int] | None


class NoEventsError(Exception):
    """The system will not report changes, so they must be polled for. The argument says why."""


class Sentry(events.FileSystemEventHandler):
    """Puts in the inbox what happens in a territory."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._territory = Territory(Interests())
        self._watches: dict[tuple[str, bool], tuple[ObservedWatch, Identity]] = {}
        self._complaints = _Complaints(inbox)
        logging.getLogger("watchdog").addHandler(self._complaints)
        self._observer = Observer()
        self._observer.start()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
        logging.getLogger("watchdog").removeHandler(self._complaints)

    def cover(self, interests: Interests, *, afresh: bool) -> bool:
        """Subscribe as the interests need. True if something may have happened unobserved.

        A subscription follows its folder, so it goes deaf when that is renamed or replaced.
        """
        if self._complaints.refusal or not self._observer.is_alive():
            raise NoEventsError(self._complaints.refusal or "the observer stopped")
        alive = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        deaf = {
            key
            for key, (watch, identity) in self._watches.items()
            if watch not in alive or identity != _identity(key[0])
        }
        before = self._territory
        if afresh or deaf or interests != before.interests:
            self._territory = Territory(interests)
        wanted = set(self._territory.subscriptions.items())
        for key in deaf | (self._watches.keys() - wanted):
            self._observer.unschedule(self._watches.pop(key)[0])
        new = wanted - self._watches.keys()
        for folder, recursive in sorted(new):
            self._subscribe(folder, recursive)
        return bool(new) or self._territory.reaches_beyond(before)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._inbox.put({Concern.EVERYTHING})
            return
        state = _STATES.get(event.event_type, "saved")
        # Only Linux says whether a deleted entry was a folder.
        may_be_folder = event.is_directory or (state == "gone" and sys.platform != "linux")
        moved = bool(event.dest_path)
        for raw_path, told in (
            (event.src_path, None if moved else state),
            (event.dest_path, state),
        ):
            path = os.fsdecode(raw_path)
            if path and (owners := self._territory.concerned(path, may_be_folder)):
                ours = owners == {Concern.OUTPUT} or path in self._territory.outputs
                self._inbox.put(owners, path, None if ours else told)

    def _subscribe(self, folder: str, recursive: bool) -> None:
        identity = _identity(folder)
        try:
            watch = self._observer.schedule(self, folder, recursive=recursive, event_filter=_KINDS)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                raise NoEventsError(error.strerror or str(error)) from error
            self._inbox.put({Concern.EVERYTHING})  # It has just gone, so cover afresh.
        else:
            self._watches[folder, recursive] = watch, identity


class _Complaints(logging.Handler):
    """watchdog only logs it when the system's limit on watches refuses a new folder."""

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(logging.WARNING)
        self.refusal: str | None = None
        self._inbox = inbox

    def emit(self, record: logging.LogRecord) -> None:
        for item in (*(record.args or ()), *(record.exc_info or ())):
            if isinstance(item, OSError) and item.errno in (errno.ENOSPC, errno.EMFILE):
                self.refusal = item.strerror
        self._inbox.put({Concern.EVERYTHING})


def _identity(folder: str) -> Identity:
    with suppress(OSError):
        status = os.stat(folder)
        return status.st_dev, status.st_ino
    return None
