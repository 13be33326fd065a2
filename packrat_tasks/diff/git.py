"""Running git. No command here writes to the repository, refreshes its index or fetches."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from functools import cached_property

from packrat_tasks.base.errors import CauseError, PackratError, Problem
from packrat_tasks.base.names import is_below

LINK, SUBMODULE = "120000", "160000"  # the modes of such entries

_SETTINGS = (
    *("core.fsmonitor=false", "core.splitIndex=false", f"core.hooksPath={os.devnull}"),
    *("core.trustctime=true", "core.checkStat=default"),
    *("filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.clean="),
    "filter.lfs.required=false",
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for versions of git that lack the above
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # which would mislead a submodule
# An entry's tag, mode, blob and path, and the nanoseconds of its file's change time.
_INDEX_ENTRY = re.compile(r"^(.) (\d+) (\w+) \d\t([^\0]*)\0(?:  ctime: \d+:(\d+))?", re.MULTILINE)


class GitError(CauseError):
    """A command failed."""


class Repository:
    """Paths in a repository count from its `top`, and have `/`."""

    def __init__(self, top: str, **variables: str) -> None:
        self.top, self._prefix = top, os.path.join(top, "")
        inherited = {key: value for key, value in os.environ.items() if key not in _SET_BY_HOOKS}
        self._variables = inherited | _VARIABLES | variables

    @staticmethod
    def around(folder: str) -> "Repository":
        try:
            top = Repository(folder).line("rev-parse", "--show-toplevel")
        except FileNotFoundError:
            problem = Problem("git", "is not installed", "Install it, and put it on the PATH")
            raise PackratError([problem]) from None
        except GitError as error:
            problem = error.problem(folder)
            if "not a git repository" in error.cause:
                cause = "is not in a git repository, so it has no revisions"
                problem = Problem(folder, cause, "Run `git init`, and commit the art")
            raise PackratError([problem]) from None
        return Repository(os.path.realpath(top))

    def run(self, *words: str, given: Iterable[str] = (), **variables: str) -> str:
        """The output of a command, whose input is `given` as for `-z`. Raises GitError."""
        done = subprocess.run(
            ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *words],
            cwd=self.top,
            env=self._variables | variables,
            input=os.fsencode("".join(f"{item}\0" for item in given)),
            capture_output=True,
        )
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines()
            said = next((line for line in lines if line.startswith(("fatal", "error"))), "")
            cause = f"`git {words[0]}` failed ({said.partition(': ')[2] or done.returncode})"
            raise GitError(cause, "Run `git status` for the details")
        return os.fsdecode(done.stdout)

    def line(self, *words: str) -> str:
        return self.run(*words).removesuffix("\n")

    def answer(self, *words: str) -> str | None:
        """The line of a command that fails if it has none."""
        try:
            return self.line(*words)
        except GitError:
            return None

    def items(self, *words: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.run(*words).split("\0")[:-1]

    def full(self, path: str) -> str:
        return self._prefix + path.replace("/", os.sep) if path else self.top

    def inner(self, full_path: str) -> str | None:
        """The path from the top, if it lies below that."""
        if not is_below(full_path, self.top):
            return None
        return full_path[len(self.top) :].replace(os.sep, "/").strip("/")

    @cached_property
    def folder(self) -> str:
        """The `.git` folder that all its work trees share."""
        return os.path.join(self.top, self.line("rev-parse", "--git-common-dir"))

    def is_unedited(self, path: str, blob: str) -> bool:
        """Whether the index shows that the work tree holds this blob.

        git compares whole seconds, and so can miss a quick save that keeps the size and `mtime`.
        """
        staged, nanoseconds = self._unedited.get(path, ("", ""))
        if staged != blob or not nanoseconds:
            return False
        try:
            return int(nanoseconds) in (0, os.stat(self.full(path)).st_ctime_ns % 10**9)
        except OSError:
            return False

    def known(self, full_paths: Iterable[str], *, untracked: bool) -> Iterator[str]:
        """Those of these real paths that are in the index, or else are `untracked`, not ignored."""
        paths = {inner: path for path in full_paths if (inner := self.inner(path))}
        if not paths:
            return
        listed = {path for _, _, _, path, _ in self._index}
        listed.update(self._untracked if untracked else ())
        yield from (paths[path] for path in listed.intersection(paths))
        for _, mode, _, path, _ in self._index:
            if mode == SUBMODULE and os.path.exists(self.full(f"{path}/.git")):
                yield from Repository(self.full(path)).known(paths.values(), untracked=untracked)

    @cached_property
    def _index(self) -> list[tuple[str, str, str, str, str]]:
        return _INDEX_ENTRY.findall(self.run("ls-files", "-z", "-s", "-v", "--debug"))

    @cached_property
    def _unedited(self) -> dict[str, tuple[str, str]]:
        edited = set(self.items("diff-files", "-z", "--name-only", "--ignore-submodules"))
        return {
            path: (blob, nanoseconds)
            for tag, _, blob, path, nanoseconds in self._index
            if tag == "H" and path not in edited
        }

    @cached_property
    def _untracked(self) -> list[str]:
        return self.items("ls-files", "-z", "--others", "--exclude-standard")
