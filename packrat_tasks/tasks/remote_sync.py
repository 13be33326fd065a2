"""When a run talks to the shared cache.

All of it happens in doit's main process, in `uptodate` checks and value savers, so a remote that is
down is waited for once, however many workers there are.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from packrat_tasks.bake.scan import Scan, scan
from packrat_tasks.base.signals import without_traceback
from packrat_tasks.model.settings import Job, Workspace
from packrat_tasks.tasks.common import Task, Values, warn
from packrat_tasks.tasks.doit_run import Run

if TYPE_CHECKING:
    from packrat_tasks.bake.remote_sync import Sharing


class Exchange:
    def __init__(self, workspace: Workspace, location: str) -> None:
        self._workspace, self._location = workspace, location
        self._looked_ahead = False
        self._early: dict[str, Scan] = {}  # looks taken ahead of their atlas's turn

    def trade(
        self,
        task: Task,
        run: Run,
        looks: Sequence[tuple[Job, Scan]],
        ahead: Callable[[], Iterable[Job]] = tuple,
    ) -> None:
        """Fetch what is stale, send what is current, and send the rest once the task has baked it.

        The first time there is anything to do, it is done for the atlases `ahead` too, at once.
        """
        for job, status in looks:
            if early := self._early.pop(job.recipe.name, None):
                status.hashed.update(early.hashed)
        stale = [(job, status.key) for job, status in looks if status.reasons]
        if not (stale or self._workspace.writes_remote):
            return
        later = [] if self._looked_ahead else [(job, scan(job)) for job in ahead()]
        self._looked_ahead = True
        self._early |= {job.recipe.name: status for job, status in later}
        if not run.always:
            self._sharing.download(looks, later)
        self._send([(job, None) for job, status in (*looks, *later) if not status.reasons])
        task.value_savers.append(lambda: self._send(stale))

    def may_bring(self, job: Job) -> bool:
        """Whether an atlas ahead is expected from the remote, and so should not be baked early."""
        early = self._early.get(job.recipe.name)
        return early is not None and self._sharing.may_have(early.key)

    @cached_property
    def _sharing(self) -> "Sharing":
        """Made at first need, so that a run with nothing to do loads no client."""
        from packrat_tasks.bake.remote_sync import Sharing

        return Sharing(self._workspace, self._location)

    @without_traceback()
    def _send(self, atlases: Sequence[tuple[Job, str | None]]) -> Values:
        self._sharing.upload(atlases)
        warn(self._sharing.news())
        return {}
