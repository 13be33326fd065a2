"""Loading the user's `dodo.py` once, and again when it or a module beside it changes."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from doit.cmd_base import DodoTaskLoader

from packrat_tasks.errors import Problem


class Stamps:
    """Tells whether any of some files has changed since they were noted."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths = {path: _stamp(path) for path in paths}

    def add(self, paths: Iterable[str]) -> None:
        self.paths = Stamps(paths).paths | self.paths

    def changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.paths.items())


class Dodo(DodoTaskLoader):  # type: ignore[misc]
    """doit's own loader, which would import only once and extend `sys.path` at every run."""

    namespace: dict[str, Any] | None

    def __init__(self) -> None:
        super().__init__()
        self.code = Stamps()
        self._start, self._path = os.getcwd(), list(sys.path)
        self._folder = self._workdir = self._start
        self._modules: list[str] = []

    def setup(self, options: dict[str, Any]) -> None:
        if self.namespace is None or self.code.changed():
            self._import(options)
        os.chdir(self._workdir)

    def problem(self, error: BaseException) -> Problem:
        """One line for an exception, at the last place in the user's code that it passed."""
        places = self._places(error)
        path, line = places[-1] if places else (None, None)
        where = f"{os.path.relpath(path, self._folder)}:{line}" if path else "doit"
        what = error.msg if isinstance(error, SyntaxError) else str(error).strip()
        mend = "Mend it and save" if path else "Run `doit` for the details"
        return Problem(where, f"{type(error).__name__}: {what}", mend)

    def _import(self, options: dict[str, Any]) -> None:
        self.namespace = None
        for name in self._modules:
            sys.modules.pop(name, None)
        os.chdir(self._start)
        sys.path[:] = self._path
        importlib.invalidate_caches()
        self.code = Stamps([*self.code.paths, os.path.abspath(options["dodoFile"])])
        self._folder = os.path.dirname(os.path.abspath(options["dodoFile"]))

        known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
        sys.dont_write_bytecode = True  # Bytecode would hide a second edit within one second.
        try:
            super().setup(options)
            self._workdir = os.getcwd()
        except (Exception, SystemExit) as error:
            self.code.add(path for path, _ in self._places(error))
            raise
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            files = {name: _file_of(name) for name in sys.modules.keys() - known}
            self._modules = [name for name, file in files.items() if _is_the_users(file)]
            self.code.add(files[name] for name in self._modules)

    def _places(self, error: BaseException) -> list[tuple[str, int | None]]:
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        return [(path, line) for path, line in places if _is_the_users(path)]


def _is_the_users(path: str) -> bool:
    """Whether a file is Python that belongs to neither the interpreter, a library nor Packrat."""
    libraries = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))
    inside = path.startswith(tuple(os.path.join(folder, "") for folder in libraries))
    return path.endswith(".py") and not (installed or inside)


def _file_of(module: str) -> str:
    return getattr(sys.modules[module], "__file__", None) or ""


def _stamp(path: str) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return None
