"""Finds a Python game's engine, and the folder from which its code can import a module."""

import re
from glob import iglob
from itertools import islice
from pathlib import Path, PurePosixPath

from packrat_tasks.cli.files import read_start
from packrat_tasks.exporters.base import NOTICE

_ENGINES = ("arcade", "pygame", "pyglet")  # A game in Arcade may import pyglet too.
_REQUIREMENTS = ("pyproject.toml", "requirements.txt", "Pipfile", "setup.py", "setup.cfg")
_NOT_THE_GAME = re.compile(
    r"venv|env|build|dist|docs?|tests?|tools?|scripts|examples?|node_modules|(packrat_)?atlases"
)
_ENTRIES = ("main.py", "__main__.py", "game.py", "run.py", "app.py")
_MOST_FILES = 300  # at each depth


def detected(root: str) -> tuple[str, str] | None:
    """The engine's name, and the file that shows it."""
    if found := next(iter(_importers(root)), None):
        return found[0], found[1].as_posix()
    for file in _REQUIREMENTS:
        for engine in _ENGINES:
            pattern = rf"""(?im)(^|["']){engine}([-_]ce)?\s*($|[]"'<>=~!;[#])"""
            if re.search(pattern.encode(), read_start(str(Path(root, file)))):
                return engine, file
    return None


def code_folder(root: str) -> PurePosixPath:
    """The folder of the script that starts the game, which Python puts on its path."""
    if any(Path(root, name).is_file() for name in _ENTRIES):
        return PurePosixPath()
    files = [file for _, file in _importers(root)]
    first = min(files, key=lambda f: (len(f.parts), f.name not in _ENTRIES), default=None)
    return first.parent if first else PurePosixPath()


def import_root(root: str) -> str | None:
    """The folder from which modules' names count, unless that is the project's."""
    folder = code_folder(root)
    while folder.parts and Path(root, folder, "__init__.py").is_file():
        folder = folder.parent
    return folder.as_posix() if folder.parts else None


def _importers(root: str) -> list[tuple[str, PurePosixPath]]:
    """The files near the top that import an engine, by engine. Baked modules do not count."""
    found = []
    for pattern in ("*.py", "*/*.py", "*/*/*.py"):
        paths = (PurePosixPath(Path(name).as_posix()) for name in iglob(pattern, root_dir=root))
        own = (p for p in paths if not any(map(_NOT_THE_GAME.fullmatch, p.parent.parts)))
        for path in islice(own, _MOST_FILES):
            code = read_start(str(Path(root, path)))
            for engine in _ENGINES if NOTICE.encode() not in code else ():
                if re.search(rf"(?m)^\s*(from +|import +(\w+, *)*){engine}\b".encode(), code):
                    found.append((engine, path))
    return sorted(found, key=lambda item: (item[0], len(item[1].parts), item[1]))
