"""The preview's routes, with those of the editor."""

import json
from http import HTTPStatus
from typing import Any

from packrat_tasks.base.errors import PackratError
from packrat_tasks.preview import files
from packrat_tasks.preview.editing.editor import ConflictError, Editor, Request
from packrat_tasks.preview.events import Json
from packrat_tasks.preview.routes import PAGE_POLICY, Handler

_MOST_BYTES = 1 << 16
_HEAD = (
    b'<link rel="stylesheet" href="_/editor.css" />'
    b'<script type="module" src="_/editor.js"></script>'
)


class EditingHandler(Handler):
    def __init__(self, editor: Editor, *rest: Any) -> None:
        self._editor = editor
        super().__init__(*rest)

    def do_POST(self) -> None:  # noqa: N802
        headers = self.headers
        length = headers.get("Content-Length", "")
        # It is read even if refused, as closing with bytes unread can lose the answer.
        body = self.rfile.read(min(int(length), _MOST_BYTES)) if length.isdecimal() else b""
        sender = headers.get("Host", ""), headers.get("Origin"), headers.get_content_type()
        if refusal := self._access.write_refusal(*sender):
            return self._refuse(HTTPStatus.FORBIDDEN, refusal)
        if self.path != "/_/edit":
            return self._refuse(HTTPStatus.NOT_FOUND, "Nothing is served here.")
        try:
            request = Request.parse(body)
        except ValueError:
            return self._refuse(HTTPStatus.BAD_REQUEST, "This is no request of the editor's.")
        try:
            return self._answer(self._editor.answer(request), HTTPStatus.OK)
        except PackratError as error:
            is_conflict = isinstance(error, ConflictError)
            status = HTTPStatus.CONFLICT if is_conflict else HTTPStatus.UNPROCESSABLE_ENTITY
            return self._answer({"problems": list(map(str, error.problems))}, status)

    def _route(self, path: str, query: dict[str, str]) -> None:
        own = files.files_in("editing/page") if path.startswith("/_/editor") else {}
        if path == "/":
            page = files.assets()["index.html"].replace(b"</head>", _HEAD + b"</head>")
            self._send(page, "text/html; charset=utf-8", PAGE_POLICY)
        elif (name := path.removeprefix("/_/")) in own:
            self._send(own[name], files.media_type(name))
        else:
            super()._route(path, query)

    def _answer(self, answer: Json, status: HTTPStatus) -> None:
        self._send(json.dumps(answer).encode(), "application/json", status=status)
