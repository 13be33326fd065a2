"""Where a remote's objects lie: a folder, or whatever obstore reaches by URL.

No library's message is passed on, as it may quote a signed URL or a key.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Protocol

from packrat_tasks.errors import CauseError

_CHUNK_BYTES = 64 << 10
_UPLOADS = ".uploads"  # a folder of their own, quick to list however many entries there are
_UPLOAD_NAME = r"[0-9a-f]{32}\.new"
_ABANDONED_SECONDS = 24 * 60 * 60
_NO_BUCKET = "NoSuchBucket|ContainerNotFound"
_CHECK_ALL = "Check `remote`, the credentials and the server"

# obstore's types of error do not tell these apart, and differ between stores.
_FAULTS = {
    _NO_BUCKET: ("has no such bucket", "Create it, or correct `remote`"),
    r"status code: (40[13])\b": (
        "refuses access (HTTP {})",
        "Check the credentials, and that they allow listing and this access",
    ),
    r"status code: ([1-5][0-9][0-9])\b": ("answers with HTTP {}", _CHECK_ALL),
    "redirect without LOCATION": ("is in another region", "Set AWS_REGION to the bucket's"),
    "Content-Length Header missing": (
        "does not state the size of its answers",
        "Have the server send Content-Length, and not compress entries",
    ),
}


class RemoteError(CauseError):
    """`cause` goes on from "the shared cache"."""


class Shelf(Protocol):
    """Each method may raise RemoteError. An object appears whole or not at all."""

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        """The size that an object is said to have, and its bytes. None if there is none."""

    def has(self, name: str) -> bool: ...

    def put(self, name: str, data: bytes) -> None: ...


def open_shelf(location: str, *, writes: bool) -> Shelf:
    if location.lower().startswith("file://"):
        return _Folder(_path_of(location), writes)
    if _is_mistyped_url(location):
        mend = "Write it as scheme://host/path, with no quotes or spaces around it"
        raise RemoteError("is neither a folder nor a URL", mend)
    return _Bucket(location) if "://" in location else _Folder(location, writes)


def shown(location: str) -> str:
    """A folder, or a URL's scheme and host: any other part may be a secret."""
    if _is_mistyped_url(location):
        return "remote"
    scheme, is_url, rest = location.partition("://")
    host = re.fullmatch(r"(?s)(?:[^/?#]*@)?([\w.-]+(?::[0-9]+)?)(?:[/?#][^@]*)?", rest)
    return f"{scheme}://{host[1] if host else '...'}" if is_url else location


def _path_of(file_url: str) -> str:
    from urllib.request import url2pathname

    if found := re.fullmatch(r"(?is)file://(?:localhost(?=/))?(/.*|[a-z]:.*)", file_url):
        return url2pathname(found[1])
    raise RemoteError("is a file URL with a host", "Write file:///path, or just the folder's path")


def _is_mistyped_url(location: str) -> bool:
    """What has no sound scheme comes as a folder's path, yet may hold a password or a token."""
    if "://" in location or os.path.isdir(location):
        return False
    return bool(re.search(r"\w\w:[/\\]|\?.*=|:[^/\\]*@", location))


class _Folder:
    def __init__(self, path: str, may_make: bool) -> None:
        self._path, self._may_make = path, may_make

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        if not self._may_make and not os.path.isdir(self._path):
            raise RemoteError("is not a folder", "Mount it, or correct `remote`")
        path = os.path.join(self._path, name)
        with self._explained(), suppress(FileNotFoundError):
            return os.path.getsize(path), self._chunks(path)
        return None

    def has(self, name: str) -> bool:
        return self.get(name) is not None

    def put(self, name: str, data: bytes) -> None:
        path = os.path.join(self._path, name)
        with self._explained():
            uploads = _make_uploads_folder(os.path.dirname(path))
            temporary = os.path.join(uploads, f"{secrets.token_hex(16)}.new")
            try:
                with open(temporary, "xb") as file:
                    file.write(data)
                with suppress(OSError):  # by the drive's clock, as those of its users may differ
                    _drop_abandoned(uploads, now=os.path.getmtime(temporary))
                os.replace(temporary, path)
            finally:
                with suppress(OSError):
                    os.remove(temporary)

    def _chunks(self, path: str) -> Iterator[bytes]:
        with self._explained(), open(path, "rb") as file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            mend = "Check the folder's permissions and room"
            raise RemoteError(f"cannot be used ({error.strerror})", mend) from None


def _make_uploads_folder(parent: str) -> str:
    """It gets the parent's mode. If its owner or its group still bars us, the parent serves."""
    os.makedirs(parent, exist_ok=True)
    uploads = os.path.join(parent, _UPLOADS)
    with suppress(FileExistsError):
        os.mkdir(uploads)
        with suppress(OSError):  # Some network drives have no modes.
            shutil.copymode(parent, uploads)
    return uploads if os.access(uploads, os.W_OK) else parent


def _drop_abandoned(uploads: str, now: float) -> None:
    """Remove what killed uploads left. Only its age tells that from an upload under way."""
    for name in filter(re.compile(_UPLOAD_NAME).fullmatch, os.listdir(uploads)):
        path = os.path.join(uploads, name)
        with suppress(OSError):
            if now - os.path.getmtime(path) > _ABANDONED_SECONDS:
                os.remove(path)


class _Bucket:
    def __init__(self, url: str) -> None:
        try:
            from obstore.store import from_url
        except ImportError:
            mend = 'Install Packrat with it: pip install "path/to/packrat[remote]"'
            raise RemoteError("needs the extra `remote`", mend) from None

        addresses = [url, *(value for name, value in os.environ.items() if "ENDPOINT" in name)]
        plain = any(address.lower().startswith("http://") for address in addresses)
        try:
            self._store = from_url(
                re.sub(r"^([^?]*)/(?=\?|$)", r"\1", url),  # Over HTTP, a final `/` gets doubled.
                # `Patience` ends the wait long before this timeout, unless bytes keep coming.
                client_options={"allow_http": plain, "timeout": timedelta(hours=1)},
                retry_config={"max_retries": 2},
            )
        except Exception:
            mend = "Use a folder, s3://, gs://, az:// or https://, and check the store's variables"
            raise RemoteError("has a URL or settings that cannot be used", mend) from None

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        with self._explained():
            try:
                answer = self._store.get(name)
            except FileNotFoundError as error:
                if re.search(_NO_BUCKET, str(error)):
                    raise
                return None
            return answer.meta["size"], self._chunks(answer.stream(_CHUNK_BYTES))

    def has(self, name: str) -> bool:
        with self._explained(), suppress(FileNotFoundError):
            return bool(self._store.head(name))
        return False

    def put(self, name: str, data: bytes) -> None:
        with self._explained():
            self._store.put(name, data, use_multipart=False)

    def _chunks(self, stream: Iterable[bytes]) -> Iterator[bytes]:
        with self._explained():
            yield from stream

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except GeneratorExit:
            raise
        except BaseException as error:  # A panic in obstore's Rust is no Exception.
            for sign, (cause, mend) in _FAULTS.items():
                if found := re.search(sign, str(error)):
                    raise RemoteError(cause.format(*found.groups()), mend) from None
            raise RemoteError("cannot be reached", _CHECK_ALL) from None
