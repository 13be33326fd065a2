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
    declared = _declared(root)
    if importers := _importers(root):
        engine, file = min(importers, key=lambda item: item[0] not in declared)
        return engine, file.as_posix()
    return next(iter(declared.items()), None)


def code_folder(root: str) -> PurePosixPath:
    """The folder of the script that starts the game, which Python puts on its path."""
    file = _main_file(root)
    return file.parent if file else PurePosixPath()


def import_root(root: str) -> str | None:
    """The folder from which modules' names count, unless that is the project's."""
    if (file := _main_file(root)) is None:
        return None
    folder, code = file.parent, read_start(str(Path(root, file)))
    if file.stem.startswith("__") or _imports(code, rf"\.|{re.escape(folder.name)}\b"):
        while folder.parts and Path(root, folder, "__init__.py").is_file():  # It runs as a package.
            folder = folder.parent
    return folder.as_posix() if folder.parts else None


def _declared(root: str) -> dict[str, str]:
    """The engines that the project requires, each with a file that says so."""
    found: dict[str, str] = {}
    for file in _REQUIREMENTS:
        for engine in _ENGINES:
            pattern = rf"""(?im)(^|["']){engine}([-_]ce)?\s*($|[]"'<>=~!;[#])"""
            if re.search(pattern.encode(), read_start(str(Path(root, file)))):
                found.setdefault(engine, file)
    return found


def _main_file(root: str) -> PurePosixPath | None:
    """The first file that imports the engine, or None if a script at the top starts the game."""
    if any(Path(root, name).is_file() for name in _ENTRIES) or not (found := _importers(root)):
        return None
    file = found[0][1]
    scripts = (read_start(str(script)) for script in Path(root).glob("*.py"))
    is_launched = any(_imports(code, rf"{re.escape(file.parts[0])}\b") for code in scripts)
    return None if is_launched else file


def _imports(code: bytes, module: str) -> bool:
    return bool(re.search(rf"(?m)^\s*(from +|import +(\w+, *)*)({module})".encode(), code))


def _importers(root: str) -> list[tuple[str, PurePosixPath]]:
    """The files near the top that import an engine, likeliest first. Baked modules do not count."""
    found = []
    for pattern in ("*.py", "*/*.py", "*/*/*.py"):
        paths = (PurePosixPath(Path(name).as_posix()) for name in iglob(pattern, root_dir=root))
        own = (p for p in paths if not any(map(_NOT_THE_GAME.fullmatch, p.parent.parts)))
        for path in islice(own, _MOST_FILES):
            code = read_start(str(Path(root, path)))
            for engine in _ENGINES if NOTICE.encode() not in code else ():
                if _imports(code, rf"{engine}\b"):
                    found.append((engine, path))
    return sorted(found, key=lambda item: (len(item[1].parts), item[1].name not in _ENTRIES, item))
