"""What a folder and a bucket both offer, as the place where a remote's objects lie."""

from collections.abc import Callable, Iterator
from typing import Protocol

from packrat_tasks.base.errors import CauseError

CHUNK_BYTES = 64 << 10

SendPart = Callable[[int, int], None]
"""Sends the bytes from a start to an end. The object appears with its last part."""


class RemoteError(CauseError):
    """`cause` goes on from "the shared cache"."""


class BusyError(RemoteError):
    """A fault that may pass, so that the request is worth making again."""


class Backend(Protocol):
    """Each method may raise RemoteError. An object appears whole or not at all."""

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        """The size that an object is said to have, and its bytes. None if there is none."""

    def has(self, name: str) -> bool: ...

    def upload(self, name: str, data: bytes) -> SendPart: ...
