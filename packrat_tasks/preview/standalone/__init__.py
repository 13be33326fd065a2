"""The preview as one file that needs no server: `opening`, any `atlas_part`s, then `closing`.

The files of `page/` become `data:` URLs, and an import map lets the modules find one another. A
file in this folder replaces the one of the same name, so only what differs is written here.
"""

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape

from packrat_tasks.model.atlas import Edition
from packrat_tasks.model.settings import Settings
from packrat_tasks.preview.descriptions import describe_edition
from packrat_tasks.preview.events import Json
from packrat_tasks.preview.files import assets, files_in, media_type
from packrat_tasks.preview.pictures import picture_of

_DOCTYPE = "<!doctype html>"
MARK = f"{_DOCTYPE}<!-- Written by `packrat report`, which may overwrite it. -->"
"""What every such page starts with."""


def opening() -> bytes:
    own = files_in("standalone")
    urls = {name: _url(name, data) for name, data in (assets() | own).items()}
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
    last = (
        '<link rel="stylesheet" href="_/overview.css" />'
        '<script type="module" src="_/overview.js"></script>'
    )
    page = assets()["index.html"].decode().removeprefix(_DOCTYPE).partition("</body>")[0]
    page = page.replace("<title>", f"{first}<title>").replace("</head>", f"{last}</head>")
    return (MARK + re.sub(r'(?<=")_/([\w.]+)', lambda found: urls[found[1]], page)).encode()


def atlas_part(name: str, edition: Edition, settings: Settings) -> bytes:
    """An atlas whose pages have their bytes. The browser unpacks it only when it is shown."""
    files = [*edition.pages, *edition.maps]
    pictures = ((f.digest, picture_of(f.path, f.data or b"", compress=True)) for f in files)
    pages = [_raw_text(f"page:{content}", _base64(picture)) for content, picture in pictures]
    return "".join([_data(f"atlas:{name}", describe_edition(edition, settings)), *pages]).encode()


def closing(report: Json, text: str) -> bytes:
    """`text` is shown where scripts may not run, as on some CI servers."""
    fallback = f"<noscript><pre>{escape(text)}</pre></noscript>"
    return f"{_data('report', report)}{fallback}</body></html>\n".encode(errors="backslashreplace")


def _url(name: str, data: bytes) -> str:
    """Nothing is relative to a `data:` URL, so modules import by the names in the import map."""
    bare = data.replace(b' from "./', b' from "')
    return f"data:{media_type(name).replace(' ', '')};base64,{_base64(bare)}"


def _data(key: str, value: Json) -> str:
    """With no `<` in it, no name can end the element or start a comment."""
    return _raw_text(key, json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def _raw_text(key: str, text: str) -> str:
    return f'<script type="text/plain" id="{escape(key)}">{text}</script>\n'


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
