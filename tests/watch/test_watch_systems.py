"""The events that Windows and macOS give, fed to the part of the watcher that hears them."""

import importlib
import os
import sys
import threading
import unicodedata
from contextlib import ExitStack, closing
from types import SimpleNamespace
from unittest import mock

import pytest
from watchdog import events

from packrat_tasks.watch import observer
from packrat_tasks.watch.debounce import Debouncer
from packrat_tasks.watch.subscriptions import FileEvent, WatchedPaths

ATLAS = ("packrat.toml", "a")


class Stream(threading.Event):
    """Stands in for the native half of watchdog's FSEvents observer, so that the rest can run."""

    def __init__(self, paths, latency):
        super().__init__()
        self.folder = paths[0]

    def run(self, callback, started):
        self.tell = callback
        started()
        self.wait()

    stop = threading.Event.set


class NativeEvent:
    def __init__(self, path, inode, flags, number):
        self.path, self.inode, self._flags = path, inode, flags

    def __getattr__(self, flag):
        return flag.removeprefix("is_") in self._flags


@pytest.fixture
def listen(monkeypatch):
    """Starts an event handler as if on another platform, watching one path for one atlas."""
    with ExitStack() as stack:

        def start(platform, place):
            monkeypatch.setattr(observer, "sys", SimpleNamespace(platform=platform))
            handler = stack.enter_context(closing(observer.EventHandler(debouncer := Debouncer())))
            handler.subscribe(WatchedPaths(frozenset({(str(place), ATLAS)})), refresh=True)
            return handler, debouncer

        yield start


@pytest.fixture
def streams(monkeypatch):
    """Puts the observer of macOS in use, and lists its streams."""
    made = []

    def stream(paths, latency):
        made.append(Stream(paths, latency))
        return made[-1]

    native = SimpleNamespace(Stream=stream, NativeEvent=NativeEvent)
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", native)
    fsevents = importlib.import_module("watchdog.observers.fsevents")
    monkeypatch.setattr(fsevents, "_fsevents", native)
    monkeypatch.setattr(observer, "Observer", fsevents.FSEventsObserver)
    monkeypatch.setattr(observer, "_OBSERVER_OPTIONS", {})
    return made


@pytest.mark.parametrize(
    ("place", "path", "flags"),
    [
        ("art", "art", {"created", "directory"}),
        ("Art", "art/hero.PNG", {"modified"}),
        ("décor", unicodedata.normalize("NFD", "décor/hero.png"), {"modified"}),
    ],
    ids=["a folder appears", "another case", "a decomposed name"],
)
def test_macos(tmp_path, streams, listen, place, path, flags):
    (tmp_path / "real").mkdir()
    (tmp_path / "var").symlink_to("real")  # as /var leads to /private/var
    _, debouncer = listen("darwin", tmp_path / "var" / place)
    real = os.path.realpath(tmp_path / "real" / path)
    (stream,) = (stream for stream in streams if real.startswith(stream.folder))
    stream.tell([real], [1], [flags], [1])
    assert debouncer.take(20) == {ATLAS if "directory" in flags else FileEvent(ATLAS, real)}


def test_windows_tells_of_a_deleted_folder_as_of_a_file(tmp_path, listen):
    handler, debouncer = listen("win32", tmp_path)
    handler.dispatch(events.FileDeletedEvent(os.path.realpath(tmp_path / "heroes")))
    assert debouncer.take(20) == {ATLAS}


def test_windows_polls_a_drive_that_reports_nothing(tmp_path, listen):
    """watchdog ends the subscription at once, as it does when the folder is deleted."""
    handler, _ = listen("win32", tmp_path / "art")
    (emitter,) = handler._observer.emitters
    emitter.stop()
    emitter.join()
    with pytest.raises(observer.NoEventsError):
        handler.subscribe(WatchedPaths(), refresh=False)


def test_windows_polls_once_the_inner_thread_has_died(tmp_path, listen):
    handler, _ = listen("win32", tmp_path / "art")
    (emitter,) = handler._observer.emitters
    dead = SimpleNamespace(_reader_thread=threading.Thread())
    with (
        mock.patch.object(emitter, "_reader", dead, create=True),
        pytest.raises(observer.NoEventsError),
    ):
        handler.subscribe(WatchedPaths(), refresh=False)
