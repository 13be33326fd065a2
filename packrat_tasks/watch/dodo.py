"""Loading the user's `dodo.py` once, and again when it or a module beside it changes."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from doit.cmd_base import DodoTaskLoader

from packrat_tasks.base.errors import Problem
from packrat_tasks.watch.stamps import Stamps


class Dodo(DodoTaskLoader):  # type: ignore[misc]
    """Replaces doit's loader, which imports only once and extends `sys.path` at every run."""

    namespace: dict[str, Any] | None

    def __init__(self) -> None:
        super().__init__()
        self.code = Stamps()
        self.start, self._path = os.getcwd(), list(sys.path)
        self.folder = self._workdir = self.start
        self._modules: set[str] = set()

    def setup(self, options: dict[str, Any]) -> None:
        if self.namespace is None or self.code.changes():
            self._import(options)
        os.chdir(self._workdir)

    @contextmanager
    def tracking_imports(self) -> Iterator[None]:
        """Add to `code` the user's modules that this block imports, or fails to import."""
        known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
        sys.dont_write_bytecode = True  # Bytecode would hide a second edit within one second.
        try:
            yield
        except (Exception, SystemExit) as error:
            self.code.merge(Stamps(path for path, _ in _user_frames(error)))
            raise
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            files = {name: _file_of(name) for name in sys.modules.keys() - known}
            user_modules = {name: file for name, file in files.items() if is_user_code(file)}
            self._modules.update(user_modules)
            self.code.merge(Stamps(user_modules.values()))

    def problem(self, error: BaseException) -> Problem:
        """A one-line problem for an exception, at its innermost line in the user's code."""
        detail = error.msg if isinstance(error, SyntaxError) else str(error).strip()
        cause = f"{type(error).__name__}: {detail}"
        if not (frames := _user_frames(error)):
            return Problem("doit", cause, "Run `doit` for the details")
        path, line = frames[-1]
        shown = path.removeprefix(os.path.join(self.folder, ""))
        return Problem(f"{shown}:{line}", cause, "Fix it and save")

    def _import(self, options: dict[str, Any]) -> None:
        self.namespace = None
        for name in self._modules:
            sys.modules.pop(name, None)
        file = os.path.normpath(os.path.join(self.start, options["dodoFile"]))
        self.code, self.folder = Stamps([*self.code.paths, file]), os.path.dirname(file)
        os.chdir(self.start)  # Not earlier, as it fails while the project is missing.
        sys.path[:] = self._path
        importlib.invalidate_caches()
        with self.tracking_imports():
            super().setup(options)
        self._workdir = os.getcwd()


def _user_frames(error: BaseException) -> list[tuple[str, int | None]]:
    """The files and lines in a traceback that are the user's."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    return [(path, line) for path, line in frames if is_user_code(path)]


def is_user_code(path: str) -> bool:
    """Whether a file is Python that belongs to neither the interpreter, a library nor Packrat."""
    libraries = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))
    inside = path.startswith(tuple(os.path.join(folder, "") for folder in libraries))
    return path.endswith(".py") and not (installed or inside)


def _file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""
