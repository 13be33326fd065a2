"""The last checks before the watcher runs a task or changes an output.

A bake takes time, and meanwhile git, another run or an upgrade may have started.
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
from packrat_tasks.watch.other_builds import OtherBuilds, outputs_of
from packrat_tasks.watch.other_runs import OtherRuns
from packrat_tasks.watch.runner import Cancelled
from packrat_tasks.watch.stamps import identity

_GIT_TIMEOUT = 0.3  # seconds for which a write waits for git, in case it is only `git status`


class Guard:
    """The `before_...` methods raise Cancelled if the run must not go on."""

    def __init__(
        self,
        builder: Builder,
        installation: Installation,
        git: Git,
        other_builds: OtherBuilds,
        other_runs: OtherRuns,
        is_edited: Callable[[], bool],
    ) -> None:
        self._installation, self._git, self._other_builds = installation, git, other_builds
        self._builder, self._other_runs, self._is_edited = builder, other_runs, is_edited
        self._folders: dict[str, tuple[int, int] | None] = {}

    def remember_folder(self, folder: str) -> None:
        self._folders.setdefault(folder, identity(folder))

    def check_environment(self, *, folders_only: bool = False) -> None:
        """Raises PackratError if the project's folder has moved, or Packrat has been upgraded."""
        cause = "this folder was moved, renamed or removed, so the watcher has stopped"
        moved = (folder for folder, was in self._folders.items() if identity(folder) != was)
        fail_on(Problem(old, cause, "Start it again in the project's folder") for old in moved)
        if not folders_only:  # A save need not wait for this, as it is done before any write.
            self._installation.check()

    def before_task(self, *, is_user_task: bool) -> None:
        """Each side takes its own lock before it checks the other's, so one always waits."""
        self._other_runs.end_task()
        if is_user_task:
            self._other_runs.begin_task()
        if self._other_runs.has_started():
            raise Cancelled

    def before_write(self, job: Job, scan: Scan) -> None:
        self._git.track(job, scan)
        self._before_any_change()
        if self._other_builds.was_overwritten(outputs_of(job)):
            raise Cancelled
        if self._git.has_written() and self._builder.scan(job).key != scan.key:
            raise Cancelled

    def before_sweep(self, plan: Plan) -> None:
        self._before_any_change()
        if self._other_builds.changed([plan]):
            raise Cancelled

    def _before_any_change(self) -> None:
        try:
            self.check_environment()
        except PackratError:
            raise Cancelled from None
        deadline = time.monotonic() + _GIT_TIMEOUT
        while self._git.wait_reason():
            if time.monotonic() > deadline:
                raise Cancelled
            time.sleep(0.01)
        if self._other_runs.has_started() or (self._git.has_written() and self._is_edited()):
            raise Cancelled
