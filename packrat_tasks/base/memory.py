"""Keeping the managers of memory from slowing a bake. Nothing here changes a result."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_LARGE_BLOCK = 8 << 20


@contextmanager
def without_collecting() -> Iterator[None]:
    """The steps make many records and hardly a cycle, so looking for cycles only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@cache
def reuse_large_blocks() -> None:
    """Until glibc has seen a large block freed, it returns smaller ones to the system at once.

    Each band, large sprite and blended patch would then get its memory anew, at a fault a page.
    """
    bytes(_LARGE_BLOCK)
