"""The builder, through which doit, the watcher and the commands scan and bake atlases.

A run with nothing to do needs only the scan, so the rest is imported when it is first used.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from packrat_tasks.bake.lasting import Lasting
from packrat_tasks.bake.result import BakeResult, Prebaked, failed, up_to_date, with_step
from packrat_tasks.bake.scan import Scan, scan_atlas
from packrat_tasks.base import console
from packrat_tasks.base.console import Progress
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import AtlasId, Job, Workspace
from packrat_tasks.outputs.writer import wait_for_writer

if TYPE_CHECKING:
    from packrat_tasks.bake.pipeline import StepResult
    from packrat_tasks.bake.prebake import Prebaker
    from packrat_tasks.bake.remote_sync import RemoteSync
    from packrat_tasks.bake.tools import Tools

Scans = Sequence[tuple[Job, Scan]]

_MOST_ATTEMPTS = 5


class Policy(NamedTuple):
    always: bool = False  # Do all the work again, as for `doit -a`.
    processes: int = 1  # doit's, among which the cores are shared out
    allows_over_budget: bool = False
    uses_remote: bool = True


class Listener:
    """Hears what a builder does. This one prints the warnings."""

    def is_quiet(self) -> bool:
        """Whether lines that tell of success are unwanted."""
        return False

    def while_baking(self, job: Job, scan: Scan) -> None:
        """Called often during the lengthy steps. Raising from it cancels the bake."""

    def before_write(self, job: Job, scan: Scan) -> None:
        """Called under the output folder's lock. Raising from it cancels the write."""

    def finished(self, result: BakeResult) -> None:
        self.warned(result.warnings)

    def warned(self, warnings: Iterable[Problem]) -> None:
        console.warn(warnings)

    def removed(self, workspace: Workspace, paths: Sequence[str]) -> None:
        """The outputs of a former atlas have gone."""


class Builder:
    """Owns the cache, the workers, the shared cache and the policy.

    A doit run makes one for each config, and the watcher keeps one for as long as it runs. The
    cache is opened for each scan or bake, as doit may call from any thread or forked process.
    """

    def __init__(self, listener: Listener | None = None, policy: Policy = Policy()) -> None:  # noqa: B008
        self.listener, self.policy = listener or Listener(), policy
        # What the watcher knows before a run, which spares doit a scan.
        self.fresh_scans: dict[AtlasId, tuple[Job, Scan]] = {}
        self.unchanged: dict[AtlasId, Job] = {}
        self.lasting: Lasting | None = None  # Otherwise each bake has its own.
        self._prebaker: Prebaker | None = None
        self._remotes: dict[Workspace, RemoteSync] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process of `doit -n` gets none of the threads or connections."""
        return Builder, (self.listener, self.policy)

    def scan(self, job: Job, changed: Collection[str] = (), earlier: Scan | None = None) -> Scan:
        """See `scan_atlas`."""
        with Cache(job.workspace) as cache:
            return self._with_budget(scan_atlas(job, cache, changed, earlier))

    def _with_budget(self, scan: Scan) -> Scan:
        # The watcher writes an atlas that is over its budget, which must not then pass for current.
        if scan.record and scan.record.stats.overruns and not self.policy.allows_over_budget:
            return scan._replace(reasons=scan.reasons or ["it is over its budget"])
        return scan

    def is_unchanged(self, job: Job) -> bool:
        return self.unchanged.get(job.id) == job

    def tools(self, job: Job, progress: Progress | None = None) -> AbstractContextManager["Tools"]:
        from packrat_tasks.bake.tools import open_tools

        processes, trust = self.policy.processes, not self.policy.always
        return open_tools(job, processes, progress, self.lasting or Lasting(), trust_cache=trust)

    def bake(
        self,
        job: Job,
        scan: Scan | None = None,
        prebaked: Prebaked | None = None,
        progress: Progress | None = None,
        *,
        repack: bool = False,
    ) -> BakeResult:
        """Bring an atlas up to date, and tell the listener. Failure is an outcome."""
        result, start = up_to_date(job, scan or self.scan(job)), time.perf_counter()
        baked = None
        if prebaked and self._is_due(result.scan, repack) and prebaked.fits(result.scan):
            baked, start = prebaked.baked, start - prebaked.result.seconds
            result = result._replace(outcome="baked", work=prebaked.result.work)
        try:
            for step in self._run_steps_with_retries(job, result.scan, baked, progress, repack):
                result = with_step(result, step)
            overruns = result.record.stats.problems(job.workspace.config) if result.record else []
            result = result._replace(warnings=[*result.warnings, *overruns])
        except PackratError as error:
            result = failed(result, error.problems)
        except MemoryError:
            fix = "Lower PACKRAT_JOBS or `max_size`, or split the atlas"
            result = failed(result, [Problem(f"atlas {job.recipe.name}", "ran out of memory", fix)])
        if result.outcome != "up-to-date" and not result.reasons:
            result = result._replace(reasons=["repacked" if repack else "always executed"])
        result = result._replace(seconds=result.seconds + time.perf_counter() - start)
        self.listener.finished(result)
        return result

    def _is_due(self, scan: Scan, repack: bool = False) -> bool:
        return bool(scan.reasons) or self.policy.always or repack

    def _run_steps_with_retries(
        self,
        job: Job,
        scan: Scan,
        baked: BakedFiles | None,
        progress: Progress | None,
        repack: bool,
    ) -> Iterator["StepResult"]:
        """If a file changes during the bake, it starts again."""
        for _ in range(_MOST_ATTEMPTS):
            if not self._is_due(scan, repack):
                return
            from packrat_tasks.bake.pipeline import BakeOptions, run_steps

            options = BakeOptions(
                scan,
                baked,
                repack=repack,
                allows_over_budget=self.policy.allows_over_budget,
                before_write=self.listener.before_write,
            )
            try:
                with self.tools(job, partial(self._report, job, scan, progress)) as tools:
                    return (yield from run_steps(job, tools, options))
            except FileChangedError as error:
                changed, baked = error.path, None
                yield (scan := self.scan(job, [changed]))
        raise PackratError([Problem(changed, "keeps changing", "Bake again once it is saved")])

    def _report(
        self, job: Job, scan: Scan, progress: Progress | None, stage: str, done: int, total: int
    ) -> None:
        self.listener.while_baking(job, scan)
        if progress:
            progress(stage, done, total)

    # These are for doit's main process, so that a remote that is down is waited for only once.

    def scan_and_prefetch(
        self, job: Job, upcoming: Callable[[], list[Job]], known: Scan | None
    ) -> tuple[Scan, Prebaked | None]:
        """Scan an atlas that doit has reached, and take what other processes have made of it.

        If there is work to do, the `upcoming` atlases are fetched or baked meanwhile. A `known`
        scan was taken ahead of the atlas's turn.
        """
        wait_for_writer(job.workspace, job.workspace.output)
        prebaked = self._prebaker.take(job) if self._prebaker else None
        remote = self._remotes.get(job.workspace)
        scanned, scan = self.fresh_scans.pop(job.id, (None, None))
        if not (scan and scanned == job):
            scan = self._with_budget(known) if known else self.scan(job)
        for earlier in (
            prebaked and prebaked.result.scan,
            remote and remote.early.pop(job.id, None),
        ):
            scan = scan._replace(hashed=scan.hashed | earlier.hashed) if earlier else scan
        self.sync_shared_cache([(job, scan)], upcoming)

        def not_shared() -> list[Job]:
            return [j for j in upcoming() if not any(r.may_have(j) for r in self._remotes.values())]

        if self._is_due(scan) and self.policy.processes == 1:
            from packrat_tasks.bake.prebake import Prebaker

            self._prebaker = self._prebaker or Prebaker()
            self._prebaker.found_stale(job, not_shared, self.policy.always)
        return scan, prebaked

    def sync_shared_cache(self, scans: Scans, upcoming: Callable[[], list[Job]] = list) -> None:
        """Fetch the stale atlases from the shared cache and, in write mode, send the others.

        The first time that there is anything to do, it is done for the `upcoming` ones too.
        """
        workspace = scans[0][0].workspace
        is_first = workspace not in self._remotes
        if remote := self._remote(scans):
            jobs = upcoming() if is_first else []
            later = [(job, self.scan(job)) for job in jobs if job.workspace == workspace]
            if not self.policy.always:
                remote.download(scans, later)
            remote.early |= {job.id: scan for job, scan in later}
            remote.upload([(job, None) for job, scan in (*scans, *later) if not scan.reasons])
            self.listener.warned(remote.new_warnings())

    def upload(self, scans: Scans) -> None:
        """In write mode, send what has been baked since these scans."""
        if remote := self._remote(scans):
            remote.upload([(job, scan.key) for job, scan in scans if scan.reasons])
            self.listener.warned(remote.new_warnings())

    def end_run(self) -> None:
        prebaker, self._prebaker = self._prebaker, None
        if prebaker:
            prebaker.close()

    def _remote(self, scans: Scans) -> "RemoteSync | None":
        """Made at first need, so that a run with nothing to do loads no client."""
        workspace = scans[0][0].workspace
        has_work = workspace.writes_remote or any(scan.reasons for _, scan in scans)
        if not (workspace.remote and self.policy.uses_remote and has_work):
            return None
        if workspace not in self._remotes:
            from packrat_tasks.bake.remote_sync import RemoteSync

            self._remotes[workspace] = RemoteSync(workspace, workspace.remote)
        return self._remotes[workspace]
