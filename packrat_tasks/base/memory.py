"""Keeping the garbage collector from slowing a run, and freed memory from piling up."""

import atexit
import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes many objects and hardly a cycle. It matters in large atlases."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def return_free_memory() -> None:
    """glibc keeps what a large bake's threads have freed, unless it is asked to give that back."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none
            trim(0)


@cache
def exit_quickly() -> None:
    """Spare Python its search for cycles at exit, which takes a tenth of a small bake."""
    atexit.register(_skip_last_collections)


def _skip_last_collections() -> None:
    """Not if `dodo.py` has left a file open, as it may take a collection to flush that."""
    standard = [getattr(stream, "buffer", None) for stream in (sys.__stdout__, sys.__stderr__)]
    writers = {io.BufferedWriter, io.BufferedRandom}
    if all(file.closed or file in standard for file in gc.get_objects() if type(file) in writers):
        # This cycle keeps every module alive. Python then clears their globals one by one, which
        # still finalises any object that only a global refers to.
        modules: list[object] = [*sys.modules.values()]
        modules.append(modules)
        gc.freeze()
