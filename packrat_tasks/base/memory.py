"""Keeping the system's memory allocator from slowing a bake. This changes no result."""

from functools import cache

_LARGE_BLOCK = 8 << 20


@cache
def reuse_large_blocks() -> None:
    """Until glibc has seen a large block freed, it returns smaller ones to the system at once.

    Each band, large sprite and blended patch would then get its memory anew, at a fault a page.
    """
    bytes(_LARGE_BLOCK)
