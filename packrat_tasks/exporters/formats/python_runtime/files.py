"""Reading the files of one bake, while Packrat may be writing those of the next."""

import json
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

SECONDS_TO_WAIT = 2  # for a write to end


class Bake(NamedTuple):
    data: dict[str, Any]
    pages: list[bytes]
    manifest: bytes | None  # A shipped game needs none.


def beside(module: Path, link: str) -> Path:
    """In a frozen game the module's folder may not exist, so `..` is not left to the system."""
    return Path(os.path.normpath(module.parent / link))


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def read_files(module: Path, built_in: str | None) -> Bake:
    """The module's file is read as data, since the imported code may be of an earlier bake."""
    if built_in is None or module.exists():
        text = module.read_text("utf-8").partition('\nBAKED = r"""')[2].partition('\n"""')[0]
    else:
        text = built_in
    data = json.loads(text)
    pages = [beside(module, link).read_bytes() for link in data["pages"]]
    return Bake(data, pages, read_if_present(beside(module, data["manifest"])))


def read_bake(module: Path, built_in: str | None = None) -> Bake | None:
    """None if a write is in progress.

    The journal exists for as long as old and new files are mixed. So files that are the same before
    and after a moment without a journal all belong to one bake.
    """
    bake = read_files(module, built_in)
    if beside(module, bake.data["journal"]).exists():
        return None
    return bake if read_files(module, built_in) == bake else None


def wait_for_bake(module: Path, built_in: str | None) -> Bake:
    deadline = time.monotonic() + SECONDS_TO_WAIT
    while True:
        try:
            if bake := read_bake(module, built_in):
                return bake
            problem = "its last bake did not finish. Bake it again"
        except OSError as error:  # A write may have just removed a page.
            problem = f"{error.filename} cannot be read ({error.strerror}). Bake it, or ship it"
        if time.monotonic() > deadline:
            raise OSError(f"{module}: {problem}")
        time.sleep(0.02)
