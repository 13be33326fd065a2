"""Whether git is changing a work tree that holds the project or some of its art.

Half a checkout lacks sprites, so a bake would drop them from a layout lock, and they would come
back in other places. git is never run: the files that it keeps during an operation tell enough.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import Job
from packrat_tasks.sources.find.checkout import git_folder
from packrat_tasks.watch.stamps import Stamps, changed_at

_LOCKS = ("index.lock", "index.stash.*")
_SEQUENCES = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick or revert",
    "MERGE_AUTOSTASH": "merge",
}
_MOVES = ("HEAD", "ORIG_HEAD", os.path.join("logs", "HEAD"))  # `git status` writes none of them
_GAP = 0.25  # seconds between two steps of one command, such as a stash or a pull
_SAVED_BY_HAND = 1.0  # a file that changes this long after git's last step is not git's work
# The age at which a lock counts as left by a crash. Only a layout lock can suffer from a mistake.
_STALE, _STALE_IF_STABLE = 10.0, 3600.0


class Git:
    def __init__(self) -> None:
        self._folders: set[str] = set()  # where a `.git` lies, or may come to
        self._followed: dict[str, Scan] = {}
        self._stable = False
        self._saved = time.time()  # To start the watcher is to ask for a bake.
        self._noted = time.time()
        self._state = Stamps()

    def follow(self, job: Job, status: Scan) -> None:
        """Heed the repositories of an atlas, and note when its art was last saved."""
        root, name = job.workspace.root, job.recipe.name
        if self._followed.get(name) is status:
            return
        self._followed[name] = status
        self._stable |= job.recipe.settings.stable
        self._folders.update(_with_parents(map(os.path.realpath, (root, *status.places))))
        inner = {joined(root, folder) for folder in _folders_of(status)}
        self._folders.update(f for f in _with_parents(inner) - self._folders if git_folder(f))
        if any(_sequence(git) for git in self._git_folders()):
            saves = (changed_at(joined(root, path)) for _, path in status.edits)
            self._saved = max([self._saved, *saves])

    def note(self) -> None:
        """Call this before a look, for `has_worked`."""
        self._noted = time.time()
        self._state = Stamps(self._traces())

    def has_worked(self) -> bool:
        """Whether git has written anything since `note`."""
        unknown = (path for path in self._traces() if path not in self._state.paths)
        return bool(self._state.changes()) or any(_time(p) > self._noted - _GAP for p in unknown)

    def has_moved_since(self, moment: float) -> bool:
        """Whether a checkout, a merge or the like has ended since then."""
        return any(_moved(git) >= moment for git in self._git_folders())

    def operation(self) -> Problem | None:
        """What there is to wait for, if anything."""
        now, stale = time.time(), _STALE_IF_STABLE if self._stable else _STALE
        for git in self._git_folders():
            for lock in _locks(git):
                if now - _time(lock) < stale:
                    fix = "If no git is running, delete this file"
                    return Problem(lock, "git is at work, and the watcher waits for it", fix)
            last_step = max(_moved(git), _time(os.path.join(git, "index")))
            if (kind := _sequence(git)) and self._saved < last_step + _SAVED_BY_HAND:
                cause = f"a {kind} is under way, and the watcher waits for it"
                return Problem(git, cause, "Finish or abort it, or save some art to bake now")
            if 0 <= now - _moved(git) < _GAP:
                return Problem(git, "git is at work, and the watcher waits for it", "Let it finish")
        return None

    def _git_folders(self) -> list[str]:
        return sorted(filter(None, map(git_folder, self._folders)))

    def _traces(self) -> Iterator[str]:
        return (os.path.join(git, n) for git in self._git_folders() for n in ("index", *_MOVES))


def _locks(git: str) -> list[str]:
    with suppress(OSError):
        names = (n for n in os.listdir(git) if any(fnmatchcase(n, lock) for lock in _LOCKS))
        return [os.path.join(git, name) for name in names]
    return []


def _sequence(git: str) -> str | None:
    """The operation of several steps that has begun. Nothing says whether it waits for the user."""
    return next((k for n, k in _SEQUENCES.items() if os.path.exists(os.path.join(git, n))), None)


def _moved(git: str) -> float:
    return max(_time(os.path.join(git, name)) for name in _MOVES)


def _time(path: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0.0


def _folders_of(status: Scan) -> set[str]:
    return {source.path.rpartition("/")[0] for source in status.sources}


def _with_parents(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path not in found:
            found.add(path)
            path = os.path.dirname(path)
    return found
