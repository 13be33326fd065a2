"""Answering one request. The routes below `/_/` are the page's own, and may change at any time."""

import socket
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, unquote

from packrat_tasks.preview import events, files
from packrat_tasks.preview.access import Access
from packrat_tasks.preview.descriptions import Descriptions
from packrat_tasks.preview.pictures import picture_of
from packrat_tasks.preview.state import PreviewState

PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
# An output can have any suffix, so it must run nothing if it is opened in its own tab.
_SANDBOX_POLICY = "default-src 'none'; frame-ancestors 'none'; sandbox"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",  # Other origins get in through CORS alone.
    "Vary": "Origin",
    "X-Content-Type-Options": "nosniff",
}


class Handler(BaseHTTPRequestHandler):
    """Methods other than GET and HEAD get the base class's 501."""

    timeout = 60
    disable_nagle_algorithm = True

    def __init__(
        self, state: PreviewState, access: Access, descriptions: Descriptions, *rest: Any
    ) -> None:
        self._state, self._access, self._descriptions = state, access, descriptions
        super().__init__(*rest)

    def do_GET(self) -> None:
        refusal = self._access.refusal(self.headers.get("Host", ""), self.headers.get("Origin"))
        if refusal:
            return self._refuse(HTTPStatus.FORBIDDEN, refusal)
        path, _, query = self.path.partition("?")
        return self._route(unquote(path), dict(parse_qsl(query)))

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, to leave the terminal to the bake."""

    def version_string(self) -> str:
        return "Packrat"

    def _route(self, path: str, query: dict[str, str]) -> None:
        snapshot = self._state.snapshot
        match path.split("/", 2):
            case ["", ""]:
                self._send(files.assets()["index.html"], "text/html; charset=utf-8", PAGE_POLICY)
            case ["", "events"]:
                self._stream(events.public_event)
            case ["", "files", output] if files.is_output(snapshot, output):
                self._send_output(output, query.get("hash"))
            case ["", "client.js" as name] | ["", "_", name] if name in files.assets():
                self._send(files.assets()[name], files.media_type(name))
            case ["", "_", "events"]:
                self._stream(events.page_event)
            case ["", "_", "atlas"] if (name := query.get("name", "")) in snapshot.atlases:
                self._send(self._descriptions.get(name, snapshot.atlases[name]), "application/json")
            case ["", "_", "picture"] if files.is_output(snapshot, page := query.get("path", "")):
                self._send_output(page, query.get("hash"), as_picture=True)
            case _:
                self._refuse(HTTPStatus.NOT_FOUND, "Nothing is served here.")

    def _send_output(self, path: str, wanted: str | None, *, as_picture: bool = False) -> None:
        data = files.current_output(self._state.snapshot, path, wanted)
        if data is not None and as_picture:
            self._send(picture_of(path, data, compress=False), "application/octet-stream")
        elif data is not None:
            self._send(data, files.media_type(path))
        elif wanted:
            self._refuse(HTTPStatus.CONFLICT, "The file does not have this hash now.")
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "The file is missing.")

    def _stream(self, format_atlas: events.Formatter) -> None:
        self._send_headers(HTTPStatus.OK, "text/event-stream", _SANDBOX_POLICY)
        self.end_headers()
        if self.command != "GET":
            return
        disconnected = threading.Event()
        reader = threading.Thread(target=self._await_disconnect, args=[disconnected], daemon=True)
        reader.start()
        try:
            for part in events.stream(self._state, format_atlas, disconnected):
                self.wfile.write(part)
        finally:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            reader.join()

    def _await_disconnect(self, disconnected: threading.Event) -> None:
        with suppress(OSError):
            while True:
                with suppress(TimeoutError):
                    if not self.connection.recv(4096):
                        break
        self._state.disconnect(disconnected)

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self._send(f"{why}\n".encode(), "text/plain", status=status)

    def _send(
        self, body: bytes, kind: str, policy: str = _SANDBOX_POLICY, status: int = HTTPStatus.OK
    ) -> None:
        self._send_headers(status, kind, policy)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def _send_headers(self, status: int, kind: str, policy: str) -> None:
        self.send_response(status)
        headers = {"Content-Type": kind, "Content-Security-Policy": policy, **_HEADERS}
        if self._access.allows(origin := self.headers.get("Origin", "")):
            headers["Access-Control-Allow-Origin"] = origin
        for name, value in headers.items():
            self.send_header(name, value)
