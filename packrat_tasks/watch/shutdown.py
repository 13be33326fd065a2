"""Stopping within a second, whatever the main thread is doing.

A stop signal raises an exception in that thread, so that doit saves what it has done. But Python
runs no handler during a long call into an encoder, nor on Windows during a wait, and a task may
catch anything. So a second thread is woken by the signal, and ends the process after a moment.
"""

import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from doit.runner import Runner

from packrat_tasks.base.signals import STOPS

_SECONDS_TO_UNWIND = 0.4
if sys.platform == "win32":
    _HANG_UP = signal.SIGBREAK  # Ctrl-Break, or the console closing
else:
    _HANG_UP = signal.SIGHUP


class _Stopped(BaseException):
    """Not a KeyboardInterrupt, which doit's `LongRunning` action would swallow."""


@contextmanager
def until_stopped(clean_up: Callable[[], None]) -> Iterator[None]:
    """Leave the block quietly on a stop signal. `clean_up` runs last, perhaps in another thread."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    threading.Thread(target=_force_exit, args=(reader, writer, clean_up), daemon=True).start()
    try:
        with suppress(_Stopped):
            _install_handlers(writer)
            yield
    finally:
        for stop in STOPS:
            signal.signal(stop, signal.SIG_IGN)
        clean_up()


def _install_handlers(writer: socket.socket) -> None:
    signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    usual = sys.unraisablehook  # Python would print a stop that arrives during a `__del__`.
    sys.unraisablehook = lambda lost: None if lost.exc_type is _Stopped else usual(lost)
    for stop in STOPS:
        signal.signal(stop, _raise_stopped)
    if signal.getsignal(_HANG_UP) == signal.SIG_DFL:  # `nohup` has it ignored.
        # Raised again as SIGTERM, which is deferred while outputs are being written.
        signal.signal(_HANG_UP, lambda *_: signal.raise_signal(signal.SIGTERM))
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=_reset_handlers)


def _reset_handlers() -> None:
    """A task may fork workers and terminate them, which must not stop the watcher."""
    signal.set_wakeup_fd(-1)
    for stop in STOPS:
        signal.signal(stop, signal.SIG_DFL)


def _raise_stopped(number: int, frame: object) -> None:
    raise _Stopped


def _force_exit(reader: socket.socket, writer: socket.socket, clean_up: Callable[[], None]) -> None:
    """Keeps `writer` open. Python writes to it the number of each signal that has a handler."""
    while reader.recv(1)[0] not in (*STOPS, _HANG_UP):
        pass
    time.sleep(_SECONDS_TO_UNWIND)
    while _must_finish():
        time.sleep(_SECONDS_TO_UNWIND / 4)
    clean_up()
    os._exit(0)


def _must_finish() -> bool:
    """Whether outputs are being written, or doit is saving its database and running teardowns."""
    if signal.getsignal(signal.SIGTERM) not in (_raise_stopped, signal.SIG_IGN):
        return True  # See `signals.uninterrupted`.
    top = sys._current_frames().get(threading.main_thread().ident or 0)
    return any(frame.f_code is Runner.finish.__code__ for frame, _ in traceback.walk_stack(top))
