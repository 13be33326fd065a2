"""The interface to where a shared cache is stored. `folder` and `bucket` implement it."""

from collections.abc import Callable, Iterator
from typing import Protocol

from packrat_tasks.base.errors import CauseError

CHUNK_BYTES = 64 << 10

SendPart = Callable[[int, int], None]
"""Uploads `data[start:end]`. The object becomes visible when its last part is sent."""


class RemoteError(CauseError):
    """`cause` completes a sentence that starts with "the shared cache"."""


class BusyError(RemoteError):
    """A temporary failure, so the request should be retried."""


class Backend(Protocol):
    """Each method may raise RemoteError. An object appears whole or not at all."""

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        """An object's declared size and its content in chunks. None if it does not exist."""

    def has(self, name: str) -> bool: ...

    def upload(self, name: str, data: bytes) -> SendPart: ...
