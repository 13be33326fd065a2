"""Ctrl-C and SIGTERM."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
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


@cache
def end_quietly_on_ctrl_c() -> None:
    """If Ctrl-C ends doit, show a traceback only if the user's own code was running."""
    usual = sys.excepthook

    def hook(*raised: Any) -> None:
        is_ctrl_c = raised[0] is KeyboardInterrupt
        modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(raised[2]))
        packages = reversed([module.partition(".")[0] for module in modules])
        called = set(takewhile("doit".__ne__, packages)) - sys.stdlib_module_names  # by doit
        if not is_ctrl_c or (called and "packrat_tasks" not in called):
            usual(*raised)

    sys.excepthook = hook
