"""The preview as one file that needs no server: `opening`, any `atlas_part`s, then `closing`.

A file in this folder replaces the one of the same name in `page/`, so only what differs is written
here. `bundle` makes one file of them, and also of the diff's page in `diff/`.
"""

from packrat_tasks.model.atlas import Edition
from packrat_tasks.model.settings import Settings
from packrat_tasks.preview.descriptions import describe_edition
from packrat_tasks.preview.events import Json
from packrat_tasks.preview.files import assets, files_in
from packrat_tasks.preview.pictures import picture_of
from packrat_tasks.preview.standalone import bundle


def opening() -> bytes:
    last = (
        '<link rel="stylesheet" href="_/overview.css" />'
        '<script type="module" src="_/overview.js"></script>'
    )
    page = assets()["index.html"].decode().replace("</head>", f"{last}</head>")
    return bundle.opening("report", page, assets() | files_in("standalone"))


def atlas_part(name: str, edition: Edition, settings: Settings) -> bytes:
    """An atlas whose pages have their bytes. The browser unpacks it only when it is shown."""
    files = [*edition.pages, *edition.maps]
    pictures = ((f.digest, picture_of(f.path, f.data or b"", compress=True)) for f in files)
    pages = [bundle.file_part(f"page:{content}", picture) for content, picture in pictures]
    return b"".join(
        [bundle.json_part(f"atlas:{name}", describe_edition(edition, settings)), *pages]
    )


def closing(report: Json, text: str) -> bytes:
    return bundle.json_part("report", report) + bundle.closing(text)
