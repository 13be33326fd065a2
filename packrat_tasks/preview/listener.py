"""Accepting connections on loopback, a thread for each, and hanging up on them all at the end."""

import selectors
import socket
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

HOST = "127.0.0.1"


class Listener(socketserver.ThreadingTCPServer):
    """Not an `HTTPServer`, which asks DNS for its own name and can take seconds to start."""

    daemon_threads = True
    request_queue_size = 128
    allow_reuse_address = sys.platform != "win32"  # where it would share a port that is in use
    timeout = 0  # `handle_request` is called only when a connection waits

    def __init__(self, port: int, handler: Callable[..., socketserver.BaseRequestHandler]) -> None:
        super().__init__((HOST, port), handler)
        self._connections: set[socket.socket] = set()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Like `serve_forever`, but asleep until it is needed instead of polling for a stop."""
        bell, button = socket.socketpair()
        thread = threading.Thread(target=self._accept, args=(bell,), name="preview", daemon=True)
        with self, bell, button:
            thread.start()
            try:
                yield
            finally:
                button.send(b"!")
                thread.join()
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
        """A client that leaves or stalls is no news. Anything else is a bug, and is printed."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def _accept(self, bell: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self, selectors.EVENT_READ)
            selector.register(bell, selectors.EVENT_READ)
            while all(key.fileobj is self for key, _ in selector.select()):
                self.handle_request()
