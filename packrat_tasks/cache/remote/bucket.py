"""A shared cache in S3, Google Cloud Storage, Azure or on an HTTP server, through obstore."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from packrat_tasks.cache.remote import entry, environment, errors
from packrat_tasks.cache.remote.backends import CHUNK_BYTES, RemoteError, SendPart

_IDENTITY_TIMEOUT = timedelta(seconds=2)


class Bucket:
    def __init__(self, url: str) -> None:
        try:
            from obstore import parse_scheme
            from obstore.store import from_url
        except ImportError:
            fix = 'Install Packrat with it: pip install "path/to/packrat[remote]"'
            raise RemoteError("needs the extra `remote`", fix) from None

        url = re.sub(r"^([^?]*)/(?=\?|$)", r"\1", url)  # Over HTTP, a final `/` gets doubled.
        try:
            self._kind = parse_scheme(url)
            options = environment.client_options(url, self._kind)
            needs_identity = environment.needs_machine_identity(self._kind)
            self._store = from_url(url, client_options=options, retry_config={"max_retries": 2})
            if needs_identity:
                quick = options | {"timeout": _IDENTITY_TIMEOUT}
                self._check_machine_identity(
                    from_url(url, client_options=quick, retry_config={"max_retries": 0})
                )
        except RemoteError:
            raise
        except Exception as error:
            raise errors.from_setup(error) from None

    def get(self, name: str) -> tuple[int, Iterator[bytes]] | None:
        with self._as_remote_error():
            try:
                answer = self._store.get(name)
            except FileNotFoundError as error:
                if re.search(errors.NO_BUCKET, str(error)):
                    raise
                return None
            return answer.meta["size"], self._chunks(answer.stream(CHUNK_BYTES))

    def has(self, name: str) -> bool:
        with suppress(RemoteError), self._as_remote_error():
            try:
                return bool(self._store.head(name))
            except FileNotFoundError:
                return False
        return self.get(name) is not None  # A GET's error has a body that names the cause.

    def upload(self, name: str, data: bytes) -> SendPart:
        """Store each part as an object: multipart uploads need 5 MiB, too much for a slow link."""
        ends: list[int] = []

        def send(start: int, end: int) -> None:
            with self._as_remote_error():
                if end < len(data):
                    part = entry.part_name(name, start, end)
                    self._store.put(part, data[start:end], use_multipart=False)
                    ends.append(end)
                else:
                    last = entry.parts_line(ends) + data[start:]
                    self._store.put(name, last, use_multipart=False)

        return send

    def _check_machine_identity(self, store: Any) -> None:
        """Fail quickly if the machine has no credentials of its own, as outside a cloud."""
        try:
            store.head(entry.name("identity"))
        except Exception as error:
            if self._lacks_identity(error):
                raise environment.no_credentials(self._kind) from None

    def _lacks_identity(self, error: BaseException) -> bool:
        is_lookup = self._kind != "http" and re.search(errors.MACHINE_IDENTITY, str(error))
        return bool(is_lookup) and not re.search(errors.BUSY, str(error))

    def _chunks(self, stream: Iterable[bytes]) -> Iterator[bytes]:
        with self._as_remote_error():
            yield from stream

    @contextmanager
    def _as_remote_error(self) -> Iterator[None]:
        try:
            yield
        except GeneratorExit:
            raise
        except BaseException as error:  # A panic in obstore's Rust is not an Exception.
            if self._lacks_identity(error):
                raise environment.no_credentials(self._kind) from None
            raise errors.from_request(error) from None
