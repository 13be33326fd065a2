"""Errors as data: each names a file, a cause and a fix."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    """One thing that is wrong with the user's input, shown as an error or as a warning."""

    file: str
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}. {self.fix}."


class TransientProblem(Problem):
    """One that may pass with no change to the project, such as a full disk."""


class PackratError(Exception):
    """Problems that stop a build. They are shown together, without a traceback."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class CauseError(Exception):
    """A problem without its file's name, which the caller adds."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def problem(self, file: str) -> Problem:
        return Problem(file, self.cause, self.fix)


class BadArtError(CauseError):
    """Raised by a decoder or an encoder."""


class FileChangedError(Exception):
    """A file has changed since the scan, so the build must scan again."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


def fail_on(problems: Iterable[Problem]) -> None:
    """Raise all the problems at once, if there are any."""
    error = PackratError(problems)
    if error.problems:
        raise error
