"""The last check before the watcher runs a task or changes an output.

A bake takes time, in which git, another run or an upgrade may have come.
"""

import time
from collections.abc import Callable

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.model.settings import Job
from packrat_tasks.watch.git import Git
from packrat_tasks.watch.installation import Installation
from packrat_tasks.watch.other_builds import Builds, slot_of
from packrat_tasks.watch.other_runs import Others
from packrat_tasks.watch.runner import CalledOff
from packrat_tasks.watch.stamps import identity

_PATIENCE = 0.3  # seconds for which a write waits for git, in case it is only `git status`


class Guard:
    """The methods named `before_...` raise CalledOff."""

    def __init__(
        self,
        builder: Builder,
        installation: Installation,
        git: Git,
        builds: Builds,
        others: Others,
        is_edited: Callable[[], bool],
    ) -> None:
        self._installation, self._git, self._builds = installation, git, builds
        self._builder, self._others, self._is_edited = builder, others, is_edited
        self._homes: dict[str, tuple[int, int] | None] = {}

    def note_home(self, folder: str) -> None:
        self._homes.setdefault(folder, identity(folder))

    def check_footing(self) -> None:
        """Raises PackratError if the watcher cannot go on."""
        cause = "this folder was moved, renamed or removed, so the watcher has stopped"
        moved = (home for home, was in self._homes.items() if identity(home) != was)
        fail_on(Problem(home, cause, "Start it again in the project's folder") for home in moved)
        self._installation.check()

    def before_task(self, *, is_users: bool) -> None:
        """Each side takes its lock before it looks for the other's, so one of them gives way."""
        self._others.end_task()
        if is_users:
            self._others.begin_task()
        if self._others.has_come():
            raise CalledOff

    def before_write(self, job: Job, status: Scan) -> None:
        self._git.follow(job, status)
        self._before_any_change()
        if self._builds.is_overtaken(slot_of(job)):
            raise CalledOff
        if self._git.has_worked() and self._builder.scan(job).key != status.key:
            raise CalledOff

    def before_sweep(self, plan: Plan) -> None:
        self._before_any_change()
        if self._builds.changed([plan]):
            raise CalledOff

    def _before_any_change(self) -> None:
        try:
            self.check_footing()
        except PackratError:
            raise CalledOff from None
        deadline = time.monotonic() + _PATIENCE
        while self._git.operation():
            if time.monotonic() > deadline:
                raise CalledOff
            time.sleep(0.01)
        if self._others.has_come() or (self._git.has_worked() and self._is_edited()):
            raise CalledOff
