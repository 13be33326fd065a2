"""Deciding whether doit needs to run, and running it.

An event only says what to scan. doit runs only if a scan finds something new, so neither Packrat's
own writes nor a task that saves the same art again can start an endless loop.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from packrat_tasks.bake.builder import Builder, Listener, Policy
from packrat_tasks.bake.lasting import Lasting
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem, TransientProblem
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import AtlasId, Job, Workspace
from packrat_tasks.tasks import Watching, watching
from packrat_tasks.tasks.atlas import IsCurrent
from packrat_tasks.tasks.config_source import ConfigError, ConfigSource
from packrat_tasks.tasks.doit_run import Task, checks_of, is_packrat_task
from packrat_tasks.tasks.tidy import IsTidy
from packrat_tasks.watch.bundles import BundleFiles
from packrat_tasks.watch.debounce import Debouncer
from packrat_tasks.watch.git import Git
from packrat_tasks.watch.guard import Guard
from packrat_tasks.watch.installation import Installation
from packrat_tasks.watch.newer_saves import NewerSaves
from packrat_tasks.watch.other_builds import OtherBuilds
from packrat_tasks.watch.other_runs import OtherRuns
from packrat_tasks.watch.results import Errors, Results
from packrat_tasks.watch.runner import Cancelled, DoitRunner, RunResult
from packrat_tasks.watch.scanner import Scanner, Scans
from packrat_tasks.watch.subscriptions import Affected, Scope, WatchedPaths, file_events
from packrat_tasks.watch.watched_paths import project_inputs, watched_paths


class Session(Listener):
    """Keeps the builder alive between runs of doit, and passes its events on to the results."""

    def __init__(self, doit: DoitRunner, results: Results, installation: Installation) -> None:
        self.results, self.last_run = results, RunResult()
        self.builder = Builder(self, Policy(allows_over_budget=True))
        self.builder.lasting = Lasting()
        self.events, self.scanner = Debouncer(), Scanner(self.builder)
        self._newer_saves = NewerSaves(self.builder, self.events)
        self.git, self.other_runs = Git(), OtherRuns(doit.dodo)
        self.other_builds = OtherBuilds(self.other_runs)
        self.guard = Guard(
            self.builder,
            installation,
            self.git,
            self.other_builds,
            self.other_runs,
            self._is_edited,
        )
        self.targets: set[str] = set()  # of all tasks
        self.standby_scans: dict[AtlasId, tuple[Job, Scan]] = {}
        self.must_run = False  # whatever the scans show
        self.errors: Errors = []
        self.watched = WatchedPaths()
        self._doit, self._bundles = doit, BundleFiles()
        self._configs: list[tuple[ConfigSource, Plan]] = []
        self._unreached: Scans = {}  # of the atlases that the last run did not get to
        self._rescan_all = False  # as some scans were never acted on

    @property
    def should_retry(self) -> bool:
        """Whether the last run's failure may clear up without any event, as a full disk may."""
        transient = (isinstance(problem, TransientProblem) for _, problem in self.errors)
        return self.last_run.database_failed or any(transient)

    @property
    def plans(self) -> list[Plan]:
        return [plan for _, plan in self._configs]

    # Deciding

    def scan(self, affected: Collection[Affected]) -> Scans:
        latest = {} if self.last_run.broken_config else self.results.latest
        scans = self.scanner.scan({atlas: r.job for atlas, r in latest.items()}, affected)
        for atlas, scan in scans.items():
            if scan.edits:
                self.git.track(latest[atlas].job, scan)
        return scans

    def needs_run(self, affected: Collection[Affected], scans: Scans) -> bool:
        if self.must_run or self._doit.code_changes():
            return True
        if source := self.last_run.broken_config:
            return _reread(source) != [problem for _, problem in self.errors]
        if self._doit.dodo.namespace is None:
            return False
        if any(self._is_new(atlas, scan) for atlas, scan in scans.items()):
            return True
        if self._doit.inputs.stamps.changes() or self._bundles.need_run(self.plans):
            return True
        return self._reaches_plans(affected) and self._is_edited()

    def may_change_plans(self, affected: Collection[Affected]) -> bool:
        """Whether the next run must read the configs, and list the folders of `each` tables."""
        is_doubtful = self.must_run or self._rescan_all or bool(self._doit.code_changes())
        return is_doubtful or self._reaches_plans(affected)

    def _reaches_plans(self, affected: Collection[Affected]) -> bool:
        paths = {event.path for event in file_events(affected) if event.target is Scope.PLAN}
        is_general = Scope.EVERYTHING in affected or Scope.PLAN in affected
        return is_general or not paths <= self.scanner.saved_again

    def _is_new(self, atlas: AtlasId, scan: Scan) -> bool:
        last = self._unreached.get(atlas)
        if last and (scan.key, scan.reasons) == (last.key, last.reasons):
            return False  # Unchanged since the failed run, so do not retry.
        return self.results.is_new(atlas, scan)

    def _is_edited(self) -> bool:
        """Whether loading the tasks again would give different plans."""
        changed = (_reread(source) != plan for source, plan in self._configs)
        return bool(self._doit.code_changes()) or any(changed)

    # Running

    def run(self, scans: Scans, *, same_plans: bool) -> None:
        """Run doit. An atlas is taken as current unless its scan or its settings are new."""
        changed = {atlas: scan for atlas, scan in scans.items() if self.results.is_new(atlas, scan)}
        earlier, inputs = dict(self.results.latest), self._doit.inputs
        self.results.begin_run()
        inputs.before_run()
        self._bundles.before_run(self.plans)
        self._prime_builder(changed)
        self._newer_saves.run_began()
        try:
            run = self.last_run = self._run_doit(self._on_tasks_loaded, same_plans=same_plans)
        finally:
            self.other_runs.end_task()
        if not run.usage_error:
            self.guard.remember_folder(self._doit.dodo.folder)
        self.guard.check_environment()
        self._rescan_all, self.must_run, self.standby_scans = not run.finished, run.cancelled, {}
        self.scanner.forget(but=self.results.latest if run.finished else ())
        self._unreached = dict(self._unreached_scans(earlier, self._unreached | changed))
        # Watch each file that an error names too, as it may be in the way of an output.
        results = self.results.latest.values()
        named = [joined(r.job.workspace.root, p.file) for r in results for p in r.problems]
        inputs.after_run([*named, *(() if run.finished else inputs.stamps.paths)])
        if not run.cancelled:
            self._newer_saves.run_completed()
            self.errors = [(_atlas_of(task), problem) for task, problem in run.errors]
        self._update_watched()

    def _prime_builder(self, changed: Scans) -> None:
        """Save the builder from scanning atlases that were just scanned or had no event."""
        builder, latest = self.builder, {} if self._rescan_all else self.results.latest
        # An `after` task may yet change an atlas's art.
        known = {atlas: result for atlas, result in latest.items() if not result.job.recipe.after}
        builder.fresh_scans = {a: (known[a].job, scan) for a, scan in changed.items() if a in known}
        builder.unchanged = {
            atlas: result.job
            for atlas, result in known.items()
            if not (atlas in changed or atlas in self._unreached or result.problems)
        }
        # After the first run, a save must not wait on a network.
        builder.policy = builder.policy._replace(uses_remote=not self._configs)

    def _run_doit(
        self, on_tasks_loaded: Callable[[list[Task]], None], *, same_plans: bool = False
    ) -> RunResult:
        token = watching.set(Watching(self.builder, self._configs if same_plans else ()))
        try:
            return self._doit.run(on_tasks_loaded, self._before_task)
        finally:
            watching.reset(token)
            self.builder.end_run()

    def _on_tasks_loaded(self, tasks: list[Task]) -> None:
        if not self._configs:  # Only now is the dodo file's folder known.
            self.other_runs.checkpoint()
        self.other_runs.make_lock_folder()
        self._read_plans(tasks)
        self.other_builds.adopt(self.plans)
        self.results.keep_only({check.job.id for check in checks_of(tasks, IsCurrent)})

    def _read_plans(self, tasks: list[Task]) -> None:
        self._configs = [(check.source, check.plan) for check in checks_of(tasks, IsTidy)]
        self.targets = {os.path.abspath(target) for task in tasks for target in task.targets}

    def _before_task(self, task: Task) -> None:
        if task.actions:
            self.guard.before_task(is_user_task=not is_packrat_task(task))
        for check in checks_of([task], IsTidy):
            self.guard.before_sweep(check.plan)

    def _unreached_scans(
        self, earlier: Mapping[AtlasId, BakeResult], stale: Scans
    ) -> Iterator[tuple[AtlasId, Scan]]:
        """The scans of the atlases for which the run gave no new result."""
        for atlas, result in self.results.latest.items():
            if result is not earlier.get(atlas):
                continue
            if result.job.recipe.after:  # The task that failed may have changed its art first.
                yield atlas, self.builder.scan(result.job)
            elif atlas in stale:
                yield atlas, stale[atlas]

    def _project_inputs(self) -> set[tuple[str, Scope]]:
        return project_inputs(self._doit, self._configs, self.last_run.broken_config)

    def _update_watched(self) -> None:
        inputs, results = self._project_inputs(), self.results.latest.values()
        self.watched = watched_paths(inputs, self.plans, results, self.standby_scans.values())

    # For the standby

    def input_files(self) -> set[str]:
        """All that a run reads, other than art and layout locks."""
        paths = (path for path, _ in self._project_inputs())
        return {path for path in paths if not os.path.isdir(path) or path.endswith(os.sep)}

    def require_run(self) -> None:
        self.must_run = self._rescan_all = True

    def scan_for_standby(self) -> None:
        """Scan every atlas and watch its art, without baking."""
        jobs = (Job(plan.workspace, recipe) for plan in self.plans for recipe in plan.atlases)
        self.standby_scans = {job.id: (job, self.builder.scan(job)) for job in jobs}
        self._update_watched()

    def reload_if_edited(self) -> None:
        """Bring the plans up to date, without running a task."""

        def read_and_cancel(tasks: list[Task]) -> None:
            self._read_plans(tasks)
            raise Cancelled

        if self._is_edited():
            self._run_doit(read_and_cancel)
            self.require_run()

    # The builder's events

    def finished(self, result: BakeResult) -> None:
        self.git.track(result.job, result.scan)
        self.scanner.remember(result.job, result.scan)
        self.other_builds.add_own(result)
        self.results.add(result)

    def while_baking(self, job: Job, scan: Scan) -> None:
        if self._newer_saves.overtake(job, scan):
            raise Cancelled

    def before_write(self, job: Job, scan: Scan) -> None:
        self.guard.before_write(job, scan)

    def warned(self, warnings: Iterable[Problem]) -> None:
        self.results.add_warnings(warnings)

    def removed(self, workspace: Workspace, paths: Sequence[str]) -> None:
        self.other_builds.forget(workspace, paths)
        self.results.add_changed_outputs(workspace, paths)


def _atlas_of(task: Task | None) -> AtlasId | None:
    return next((check.job.id for check in checks_of([task] if task else [], IsCurrent)), None)


def _reread(source: ConfigSource) -> Plan | list[Problem]:
    try:
        return source.plan()
    except ConfigError as error:
        return list(error.problems)
