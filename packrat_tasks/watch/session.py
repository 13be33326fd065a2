"""Deciding whether doit needs to run, and running it.

Events only say where to look. doit runs if a look finds something that it has not seen, so neither
Packrat's own writing nor a task that saves the same art again can start an endless loop.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from packrat_tasks.bake.builder import Builder, Listener, Policy
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import Problem, TransientProblem
from packrat_tasks.base.names import joined
from packrat_tasks.exporters import inputs
from packrat_tasks.model.settings import AtlasId, Job, Workspace
from packrat_tasks.tasks import watchers_builder
from packrat_tasks.tasks.atlas import IsCurrent
from packrat_tasks.tasks.config_source import ConfigError, ConfigSource
from packrat_tasks.tasks.doit_run import Task, is_packrat_task
from packrat_tasks.tasks.tidy import IsTidy
from packrat_tasks.watch.git import Git
from packrat_tasks.watch.guard import Guard
from packrat_tasks.watch.installation import Installation
from packrat_tasks.watch.other_builds import Builds
from packrat_tasks.watch.other_runs import Others
from packrat_tasks.watch.results import Results
from packrat_tasks.watch.runner import CalledOff, RunResult, WarmDoit
from packrat_tasks.watch.subscriptions import Concern, Interests, Owner

Looks = dict[AtlasId, Scan]


class Session(Listener):
    """Keeps the builder between runs of doit, and passes what it hears of it to the results."""

    def __init__(self, doit: WarmDoit, ledger: Results, installation: Installation) -> None:
        self.lap = RunResult(doit.inputs, self._guard_task)
        self.builder = Builder(self, Policy(allows_over_budget=True))
        self.git, self.others = Git(), Others(doit.dodo)
        self.builds = Builds(self.others)
        self.targets: set[str] = set()  # of all tasks
        self.unbaked: dict[AtlasId, tuple[Job, Scan]] = {}  # looks taken while standing by
        self.guard = Guard(
            self.builder, installation, self.git, self.builds, self.others, self._is_edited
        )
        self.is_owed = False  # a run is due, whatever the looks show
        self.errors: list[tuple[AtlasId | None, Problem]] = []
        self.interests = Interests()
        self._doit, self._ledger = doit, ledger
        self._plans: list[tuple[ConfigSource, Plan]] = []
        self._inputs = doit.inputs
        self._unreached: Looks = {}  # how atlases stood when a run did not get to them
        self._missed = False  # a run stopped short, so its looks were never acted on

    @property
    def is_hindered(self) -> bool:
        """Whether the last run met trouble that may pass with no event, such as a full disk."""
        refused = (isinstance(problem, TransientProblem) for _, problem in self.errors)
        return self.lap.lacked_database or any(refused)

    @property
    def plans(self) -> list[Plan]:
        return [plan for _, plan in self._plans]

    def files(self) -> set[str]:
        """All that a run reads, other than art and layout locks."""
        return {path for path, _ in self._places() if not os.path.isdir(path) or path[-1] == os.sep}

    def owe_a_run(self) -> None:
        self.is_owed = self._missed = True

    def show(self, looks: Mapping[AtlasId, tuple[Job, Scan]]) -> None:
        """Follow the places of looks that no run has acted on."""
        self.unbaked = dict(looks)
        self.interests = self._interests()

    def reload_if_edited(self) -> None:
        """Bring the plans up to date, and run no task."""

        def prepare(tasks: list[Task]) -> None:
            self._take_plans(tasks)
            raise CalledOff

        if self._is_edited():
            self._run_doit(prepare)
            self.owe_a_run()

    def look_at(self, owners: Collection[Owner]) -> Looks:
        everything = Concern.EVERYTHING in owners
        reports = {} if self.lap.broken_config else self._ledger.reports
        looks = {
            a: self.builder.scan(report.job)
            for a, report in reports.items()
            if everything or a in owners
        }
        for atlas, status in looks.items():
            if status.edits:
                self.git.follow(reports[atlas].job, status)
        return looks

    def needs_run(self, owners: Collection[Owner], looks: Looks) -> bool:
        if self.is_owed or self._doit.code_changes():
            return True
        if source := self.lap.broken_config:
            return _essence(source) != [problem for _, problem in self.errors]
        if self._doit.dodo.namespace is None:
            return False
        if any(self._is_news(status, atlas) for atlas, status in looks.items()):
            return True
        if self._inputs.stamps.changes():
            return True
        if {Concern.EVERYTHING, Concern.PLAN}.isdisjoint(owners):
            return False
        return self._is_edited()

    def run(self, looks: Looks) -> None:
        """Run doit. Atlases with neither news nor new settings are taken as current."""
        news = {a: status for a, status in looks.items() if self._ledger.is_news(status, a)}
        earlier = dict(self._ledger.reports)
        self._ledger.begin()
        self._inputs.before_run()
        self._tell_builder(news)
        try:
            self.lap = self._run_doit(self._prepare)
        finally:
            self.others.end_task()
        if not self.lap.misused:
            self.guard.note_home(self._doit.dodo.folder)
        self.guard.check_footing()
        self._missed, self.is_owed, self.unbaked = not self.lap.finished, self.lap.called_off, {}
        self._unreached = dict(self._left_behind(earlier, self._unreached | news))
        reports = self._ledger.reports.values()  # A file in an output's way is an input too.
        blamed = [joined(r.job.workspace.root, p.file) for r in reports for p in r.problems]
        self._inputs.after_run([*blamed, *(self._inputs.stamps.paths if self._missed else ())])
        if not self.lap.called_off:
            self.errors = [(_atlas_of(task), problem) for task, problem in self.lap.errors]
        self.interests = self._interests()

    def finished(self, report: BakeResult) -> None:
        self.git.follow(report.job, report.scan)
        self.builds.looked(report)
        self._ledger.looked(report)

    def before_write(self, job: Job, scan: Scan) -> None:
        self.guard.before_write(job, scan)

    def warned(self, warnings: Iterable[Problem]) -> None:
        self._ledger.warned(warnings)

    def removed(self, workspace: Workspace, paths: Sequence[str]) -> None:
        self.builds.removed(workspace, paths)
        self._ledger.removed(workspace, paths)

    def _guard_task(self, task: Task) -> None:
        if task.actions:
            self.guard.before_task(is_users=not is_packrat_task(task))
        if isinstance(check := _check_of(task), IsTidy):
            self.guard.before_sweep(check.plan)

    def _is_edited(self) -> bool:
        """Whether loading the tasks again would give other plans."""
        plans = (_essence(source) != _essence(plan) for source, plan in self._plans)
        return bool(self._doit.code_changes()) or any(plans)

    def _is_news(self, status: Scan, atlas: AtlasId) -> bool:
        last = self._unreached.get(atlas)
        if last and (status.key, status.reasons) == (last.key, last.reasons):
            return False  # Another run would get no further.
        return self._ledger.is_news(status, atlas)

    def _left_behind(
        self, earlier: Mapping[AtlasId, BakeResult], stale: Looks
    ) -> Iterator[tuple[AtlasId, Scan]]:
        for atlas, report in self._ledger.reports.items():
            if report is not earlier.get(atlas):
                continue
            if report.job.recipe.after:  # The task that failed may have changed its art first.
                yield atlas, self.builder.scan(report.job)
            elif atlas in stale:
                yield atlas, stale[atlas]

    def _places(self) -> set[tuple[str, Owner]]:
        files = (
            *self._doit.dodo.code.paths,
            *self._doit.settings.paths,
            *self._inputs.stamps.paths,
        )
        places: set[tuple[str, Owner]] = {(path, Concern.FILES) for path in files}
        origins = (self.lap.broken_config, *(source for source, _ in self._plans))
        places.update((source.file, Concern.PLAN) for source in origins if source and source.file)
        families = (family for _, plan in self._plans for family in plan.families)
        places.update((place, Concern.PLAN) for family in families for place in family.watch_paths)
        places.update((path, Concern.PLAN) for _, plan in self._plans for path in _templates(plan))
        return places

    def _interests(self) -> Interests:
        places = self._places()
        places.update((p, a) for a, (_, status) in self.unbaked.items() for p in status.places)
        outputs: dict[str, set[tuple[str, AtlasId]]] = defaultdict(set)
        outputs.update((plan.workspace.output, set()) for plan in self.plans)
        for atlas, report in self._ledger.reports.items():
            places.update((place, atlas) for place in report.scan.places)
            paths = report.record.files if report.record else ()
            outputs[report.job.workspace.output].update((path, atlas) for path in paths)
        return Interests(
            frozenset(places),
            {folder: frozenset(paths) for folder, paths in outputs.items()},
            frozenset(plan.workspace.cache for _, plan in self._plans),
        )

    def _run_doit(self, prepare: Callable[[list[Task]], None]) -> RunResult:
        token = watchers_builder.set(self.builder)
        try:
            return self._doit.run(prepare, self._guard_task)
        finally:
            watchers_builder.reset(token)
            self.builder.end_run()

    def _tell_builder(self, news: Looks) -> None:
        """Spare it the scans that have just been taken, and those of atlases with no event."""
        builder, reports = self.builder, {} if self._missed else self._ledger.reports
        # An `after` task may yet change an atlas's art.
        known = {atlas: report for atlas, report in reports.items() if not report.job.recipe.after}
        builder.fresh_scans = {a: (known[a].job, scan) for a, scan in news.items() if a in known}
        builder.unchanged = {
            atlas: report.job
            for atlas, report in known.items()
            if not (atlas in news or atlas in self._unreached or report.problems)
        }
        # After the first run, a save must not wait on a network.
        builder.policy = builder.policy._replace(uses_remote=not self._plans)

    def _prepare(self, tasks: list[Task]) -> None:
        if not self._plans:  # Only now is it known where the dodo file lies.
            self.others.note()
        self.others.invite()
        self._take_plans(tasks)
        self.builds.adopt(self.plans)
        self._ledger.keep_only(set(filter(None, map(_atlas_of, tasks))))

    def _take_plans(self, tasks: list[Task]) -> None:
        checks = map(_check_of, tasks)
        self._plans = [(c.source, c.plan) for c in checks if isinstance(c, IsTidy)]
        self.targets = {os.path.abspath(target) for task in tasks for target in task.targets}


def _check_of(task: Task | None) -> object:
    return task.uptodate[0][0] if task and task.uptodate else None


def _atlas_of(task: Task | None) -> AtlasId | None:
    check = _check_of(task)
    return check.job.id if isinstance(check, IsCurrent) else None


def _templates(plan: Plan) -> set[str]:
    """They are read with the config, so an edit of one gives another plan."""
    used = (item for recipe in plan.atlases for item in inputs(recipe.settings))
    return {joined(plan.workspace.root, item.name) for item in used if item.kind == "template"}


def _essence(plan: Plan | ConfigSource) -> object:
    """What of a plan matters to a run, or its problems. An origin is read afresh."""
    try:
        plan = plan.plan() if isinstance(plan, ConfigSource) else plan
    except ConfigError as error:
        return list(error.problems)
    return plan.workspace, plan.singles, plan.families
