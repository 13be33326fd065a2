"""The layout lock of a `stable` atlas: a text file, committed, with a line for each sprite.

    version 1
    page 1 width 512
    "ui/ok" page 1 at 10,20 size 30x40
    "hero" frame 3 page 1 at 42,0 size 16x24 turned shared 1a2b3c4d
    @2x page 1 width 1024
    @=-sd page 1 width 256

The format is designed for merging. Sprites are sorted by name and no line has a total or a height,
so two branches seldom change the same line. If they do, both sides of the conflict are read.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.names import composed, joined, natural
from packrat_tasks.base.text import JSON_STRING, BadTextError, read_text
from packrat_tasks.model.art import STILL
from packrat_tasks.model.limits import MAX_LOCK_BYTES
from packrat_tasks.model.settings import Job, Workspace
from packrat_tasks.outputs.recognition import is_blank
from packrat_tasks.outputs.writer import Writer, writing

VERSION = 1
_HEADING = "# Where this atlas's sprites lie. Commit this file; `packrat repack` starts afresh.\n"
_NUMBER = "([0-9]{1,9})"
_VERSION = rf"version\s+{_NUMBER}"
_PAGE = rf"page\s+{_NUMBER}\s+width\s+{_NUMBER}"
_SPRITE = (
    rf"({JSON_STRING})(?:\s+frame\s+{_NUMBER})?\s+page\s+{_NUMBER}\s+at\s+{_NUMBER},\s*{_NUMBER}"
    rf"\s+size\s+{_NUMBER}x{_NUMBER}(\s+turned)?(?:\s+shared\s+(\w+))?"
)
_IGNORED = ("#", "<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Entry(NamedTuple):
    """One sprite. Its position excludes extrusion and its size is unrotated. Pages count from 0."""

    name: str
    number: int
    page: int
    x: int
    y: int
    width: int
    height: int
    turned: bool
    shared: str | None  # if sprites share a position: a hash of the pixels, to tell which changed


class Lock(NamedTuple):
    widths: dict[int, int]
    entries: list[Entry]


def folder(workspace: Workspace) -> str:
    return joined(workspace.root, "packrat-layouts")


def lock_path(job: Job) -> str:
    return joined(folder(job.workspace), _file_name(job))


def load(job: Job) -> str | None:
    """The lock's text with LF line ends, or None if there is no lock or the atlas is not stable."""
    if not job.recipe.settings.stable:
        return None
    path = lock_path(job)
    try:
        text = "" if is_blank(path, MAX_LOCK_BYTES) else read_text(path, MAX_LOCK_BYTES)
    except FileNotFoundError:
        return None
    except BadTextError as error:
        raise _error(job, error.cause, error.fix) from None
    if not text.strip("\0\n\t "):
        raise _error(job, "is empty, so every sprite could move")
    return text


def parse(job: Job, variant: str, text: str) -> Lock:
    """Read the positions of one variant. The lines of other variants are only checked."""
    lock, has_version, own = Lock({}, []), False, _prefix(variant)
    as_sprite, as_page, as_version = (re.compile(p).fullmatch for p in (_SPRITE, _PAGE, _VERSION))
    for found in re.finditer(r"(@\S*)[^\S\n]*(.*)|\S.*", text):
        prefix, line = found[1] or "", (found[2] or found[0]).rstrip()
        if line.startswith(_IGNORED):
            continue
        if entry := _entry(as_sprite(line)):
            if prefix == own:
                lock.entries.append(entry)
        elif page := as_page(line):
            if prefix == own:
                number = int(page[1]) - 1
                lock.widths[number] = max(int(page[2]), lock.widths.get(number, 0))
        elif version := as_version(line):
            has_version = True
            if int(version[1]) > VERSION:
                cause = f"a newer Packrat wrote this (version {version[1]})"
                raise _error(job, cause, "Upgrade Packrat")
        else:
            number = text.count("\n", 0, found.start()) + 1
            raise _error(job, f"line {number} is not a sprite's position: `{line[:60]}`")
    if text and not has_version:
        raise _error(job, "has no `version` line, so it may not be a layout lock")
    return lock


def lines_of(variant: str, widths: Iterable[int], entries: Iterable[Entry]) -> list[str]:
    """The lock's lines for one variant."""
    lines = [f"page {n} width {w}" for n, w in enumerate(widths, 1)]
    for entry in sorted(entries, key=lambda entry: (natural(entry.name), entry.number)):
        frame = "" if entry.number == STILL else f" frame {entry.number}"
        place = f"page {entry.page + 1} at {entry.x},{entry.y} size {entry.width}x{entry.height}"
        flags = " turned" * entry.turned + (f" shared {entry.shared}" if entry.shared else "")
        lines.append(f"{json.dumps(entry.name, ensure_ascii=False)}{frame} {place}{flags}")
    return [f"{prefix} {line}" for line in lines] if (prefix := _prefix(variant)) else lines


def render(lines: Iterable[str]) -> str:
    return _HEADING + "\n".join([f"version {VERSION}", *lines, ""])


def save(job: Job, text: str, output_writer: Writer) -> None:
    """Write the lock. `output_writer` is reused if the locks are kept in the output folder."""
    if os.path.islink(lock_path(job)):
        raise _error(job, "the lock must be updated, but this is a link", "Make it a file")
    layouts = folder(job.workspace)
    is_same_folder = os.path.isdir(layouts) and os.path.samefile(layouts, job.workspace.output)
    access = nullcontext(output_writer) if is_same_folder else writing(job.workspace, layouts)
    with access as writer:
        writer.publish(writer.stage(text.encode(), flush=True), _file_name(job))


def _file_name(job: Job) -> str:
    """A profile may lay the atlas out differently. No atlas's name holds `=`."""
    profile = job.workspace.profile
    return f"profile={profile}/" * bool(profile) + f"{job.recipe.name}.lock"


def _prefix(variant: str) -> str:
    """What a variant's lines start with."""
    is_usual = re.fullmatch(r"(@[0-9.]+x)?", variant)
    return variant if is_usual else "@=" + re.sub(r"[\s%]", lambda c: f"%{ord(c[0]):04x}", variant)


def _entry(found: re.Match[str] | None) -> Entry | None:
    if found is None:
        return None
    literal, number, page, x, y, width, height, turned, shared = found.groups()
    with suppress(ValueError):
        name = composed(json.loads(literal))
        place = (int(page) - 1, int(x), int(y), int(width), int(height))
        return Entry(name, STILL if number is None else int(number), *place, bool(turned), shared)
    return None


def _error(job: Job, cause: str, fix: str = "") -> PackratError:
    fix = fix or "Restore it from version control, or delete it to get a new layout"
    return PackratError([Problem(job.workspace.shown(lock_path(job)), cause, fix)])
