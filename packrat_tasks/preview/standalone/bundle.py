"""A page as one file: `opening`, any parts, then `closing`. `embedded.js` reads the parts.

The page's files become `data:` URLs, and an import map lets the modules find one another.
"""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from html import escape

from packrat_tasks.preview.events import Json
from packrat_tasks.preview.files import media_type

_DOCTYPE = "<!doctype html>"
_LINKED = re.compile(r'(?<=")_/([\w.]+)')
_IMPORTED = re.compile(r'(?<=[ (])"\./(\w+\.js)"')


def mark(command: str) -> str:
    """What every page of this command starts with."""
    return f"{_DOCTYPE}<!-- Written by `packrat {command}`, which may overwrite it. -->"


def opening(command: str, page: str, files: Mapping[str, bytes]) -> bytes:
    """The page up to the end of its body, with those of `files` that it uses."""
    urls: dict[str, str] = {}
    wanted = _LINKED.findall(page)
    while wanted:
        if (name := wanted.pop()) not in urls:
            text = files[name].decode()
            wanted += _IMPORTED.findall(text)
            urls[name] = _url(name, text)
    modules = {name: url for name, url in urls.items() if name.endswith(".js")}
    import_map = json.dumps({"imports": dict(sorted(modules.items()))})
    map_hash = _base64(sha256(import_map.encode()).digest())
    policy = (
        f"default-src 'none'; script-src data: 'sha256-{map_hash}'; "
        "style-src data:; img-src data:; base-uri 'none'; form-action 'none'"
    )
    first = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}" />'
        f'<script type="importmap">{import_map}</script>'
    )
    page = page.removeprefix(_DOCTYPE).partition("</body>")[0]
    page = _LINKED.sub(lambda found: urls[found[1]], page).replace("<title>", f"{first}<title>")
    return (mark(command) + page).encode()


def json_part(key: str, value: Json) -> bytes:
    """With no `<` in it, no name can end the element or start a comment."""
    return _raw_text(key, json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def file_part(key: str, data: bytes) -> bytes:
    return _raw_text(key, _base64(data))


def closing(text: str) -> bytes:
    """`text` is shown where scripts may not run, as on some CI servers."""
    end = f"<noscript><pre>{escape(text)}</pre></noscript></body></html>\n"
    return end.encode(errors="backslashreplace")


def _url(name: str, text: str) -> str:
    """Nothing is relative to a `data:` URL, so modules import by the names in the import map."""
    bare = _IMPORTED.sub(r'"\1"', text).encode()
    return f"data:{media_type(name).replace(' ', '')};base64,{_base64(bare)}"


def _raw_text(key: str, text: str) -> bytes:
    return f'<script type="text/plain" id="{escape(key)}">{text}</script>\n'.encode()


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
