"""The preview's TCP server: loopback only, with a thread for each connection."""

import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

HOST = "127.0.0.1"
_POLL_SECONDS = 0.1  # the longest that stopping the server takes


class Listener(socketserver.ThreadingTCPServer):
    """Not an `HTTPServer`, which asks DNS for its own name and can take seconds to start."""

    daemon_threads = True
    request_queue_size = 128
    allow_reuse_address = sys.platform != "win32"  # Windows would share a port that is in use.

    def __init__(self, port: int, handler: Callable[..., socketserver.BaseRequestHandler]) -> None:
        super().__init__((HOST, port), handler)
        self._connections: set[socket.socket] = set()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Serve in a background thread until the block ends, then close all connections."""
        serve = partial(self.serve_forever, _POLL_SECONDS)
        with self:
            threading.Thread(target=serve, name="preview", daemon=True).start()
            try:
                yield
            finally:
                self.shutdown()
                for connection in self._connections.copy():
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignore a client that disconnects or stalls. Any other error is a bug, so print it."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)
