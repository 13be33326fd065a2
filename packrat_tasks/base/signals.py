"""Ctrl-C and SIGTERM."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from traceback import walk_tb
from typing import Any

STOPS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold stops off until leaving, so that no write is left half done."""
    in_main = threading.current_thread() is threading.main_thread()
    # A handler that was not set from Python is None, and could not be put back.
    usual = {s: h for s in STOPS if in_main and (h := signal.getsignal(s)) is not None}
    arrived: list[int] = []
    for stop in usual:
        signal.signal(stop, lambda number, _: arrived.append(number))
    try:
        yield
    finally:
        for stop, handler in usual.items():
            signal.signal(stop, handler)
        if arrived:
            signal.raise_signal(arrived[0])


@contextmanager
def without_traceback() -> Iterator[None]:
    """If Ctrl-C arrives meanwhile and goes on to end the process, let it do so quietly."""
    try:
        yield
    except KeyboardInterrupt:
        usual = sys.excepthook
        sys.excepthook = lambda *raised: None if raised[0] is KeyboardInterrupt else usual(*raised)
        raise


@cache
def hide_doits_traceback() -> None:
    """Under `doit -n`, Ctrl-C finds doit waiting for its workers, with no code of ours to catch it.

    A traceback that shows any of the user's own code is still printed.
    """
    usual = sys.excepthook

    def hook(*raised: Any) -> None:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(raised[2]))
        packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
        if raised[0] is not KeyboardInterrupt or packages - {"__main__", "doit", "packrat_tasks"}:
            usual(*raised)

    sys.excepthook = hook
