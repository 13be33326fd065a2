"""When a run talks to the shared cache.

All of it happens in doit's main process, in `uptodate` checks and value savers, so a remote that is
down is waited for once, however many workers there are.
"""

from collections.abc import Callable, Iterable, Sequence

from packrat_tasks.model import Job, Workspace
from packrat_tasks.sharing import Sharing
from packrat_tasks.status import Status, look
from packrat_tasks.tasks.common import Task, Values, warn
from packrat_tasks.tasks.run import Run


class Exchange:
    def __init__(self, workspace: Workspace, location: str) -> None:
        self._workspace = workspace
        self._sharing = Sharing(workspace, location)
        self._looked_ahead = False
        self._hashed: dict[str, set[str]] = {}

    def trade(
        self,
        task: Task,
        run: Run,
        looks: Sequence[tuple[Job, Status]],
        ahead: Callable[[], Iterable[Job]] = tuple,
    ) -> None:
        """Fetch what is stale, send what is current, and send the rest once the task has baked it.

        The first time there is anything to do, it is done for the atlases `ahead` too, at once.
        """
        for job, status in looks:
            status.hashed.update(self._hashed.pop(job.recipe.name, ()))
        stale = [(job, status.key) for job, status in looks if status.reasons]
        if not (stale or self._workspace.writes_remote):
            return
        if not self._looked_ahead:
            self._looked_ahead = True
            later = [(job, look(job)) for job in ahead()]
            self._hashed = {job.recipe.name: status.hashed for job, status in later}
            looks = [*looks, *later]
        self._sharing.download([] if run.always else looks)
        self._send([(job, None) for job, status in looks if not status.reasons])
        task.value_savers.append(lambda: self._send(stale))

    def _send(self, atlases: Sequence[tuple[Job, str | None]]) -> Values:
        self._sharing.upload(atlases)
        warn(self._sharing.news())
        return {}
