"""A shared cache in a folder."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from packrat_tasks.cache.remote.backends import CHUNK_BYTES, RemoteError, SendPart

_UPLOADS = ".uploads"  # for unfinished uploads, so that listing them stays quick
_UPLOAD_NAME = r"[0-9a-f]{32}\.new"
_ABANDONED_SECONDS = 24 * 60 * 60


class SharedFolder:
    def __init__(self, path: str, may_create: bool) -> None:
        self._path, self._may_create = path, may_create

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        if not self._may_create and not os.path.isdir(self._path):
            raise RemoteError("is not a folder", "Mount it, or correct `remote`")
        path = os.path.join(self._path, name)
        with self._as_remote_error(), suppress(FileNotFoundError):
            return os.path.getsize(path), self._chunks(path)
        return None

    def has(self, name: str) -> bool:
        return self.get(name) is not None

    def upload(self, name: str, data: bytes) -> SendPart:
        path, upload_name = os.path.join(self._path, name), f"{secrets.token_hex(16)}.new"

        def send(start: int, end: int) -> None:
            with self._as_remote_error():
                uploads = _make_uploads_folder(os.path.dirname(path))
                temporary = os.path.join(uploads, upload_name)
                try:
                    with open(temporary, "r+b" if start else "xb") as file:
                        file.seek(start)
                        file.write(data[start:end])  # Closing flushes it to a network drive.
                    if end == len(data):
                        with suppress(OSError):  # Use the drive's clock: users' clocks may differ.
                            _drop_abandoned(uploads, now=os.path.getmtime(temporary))
                        os.replace(temporary, path)
                except OSError:
                    with suppress(OSError):
                        os.remove(temporary)
                    raise

        return send

    def _chunks(self, path: str) -> Iterator[bytes]:
        with self._as_remote_error(), open(path, "rb") as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    @contextmanager
    def _as_remote_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            fix = "Check the folder's permissions and free space"
            raise RemoteError(f"cannot be used ({error.strerror})", fix) from None


def _make_uploads_folder(parent: str) -> str:
    """Create it with the parent's permissions. If it is not writable, use the parent instead."""
    os.makedirs(parent, exist_ok=True)
    uploads = os.path.join(parent, _UPLOADS)
    with suppress(FileExistsError):
        os.mkdir(uploads)
        with suppress(OSError):  # Some network drives have no modes.
            shutil.copymode(parent, uploads)
    return uploads if os.access(uploads, os.W_OK) else parent


def _drop_abandoned(uploads: str, now: float) -> None:
    """Remove the files of killed uploads. Only their age sets them apart from running ones."""
    for name in filter(re.compile(_UPLOAD_NAME).fullmatch, os.listdir(uploads)):
        path = os.path.join(uploads, name)
        with suppress(OSError):
            if now - os.path.getmtime(path) > _ABANDONED_SECONDS:
                os.remove(path)
