"""Collecting the paths to watch, and what a change to each would affect."""

from collections.abc import Iterable, Sequence

from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.result import BakeResult
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.names import joined
from packrat_tasks.exporters import inputs
from packrat_tasks.model.settings import AtlasId, Job
from packrat_tasks.tasks.config_source import ConfigSource
from packrat_tasks.watch.bundles import bundle_files
from packrat_tasks.watch.runner import DoitRunner
from packrat_tasks.watch.subscriptions import Scope, WatchedPaths


def project_inputs(
    doit: DoitRunner, configs: Iterable[tuple[ConfigSource, Plan]], broken: ConfigSource | None
) -> set[tuple[str, Scope]]:
    """What a run reads that belongs to no single atlas."""
    for_tasks = [*doit.dodo.code.paths, *doit.settings.paths, *doit.inputs.stamps.paths]
    for_plans = [broken.file] if broken else []
    for source, plan in configs:
        for_tasks += bundle_files([plan])
        for_plans += (source.file, *_templates(plan))
        for_plans += (path for table in plan.each_tables for path in table.watch_paths)
    return {(p, Scope.TASKS) for p in for_tasks} | {(p, Scope.PLAN) for p in for_plans if p}


def watched_paths(
    project: Iterable[tuple[str, Scope]],
    plans: Sequence[Plan],
    results: Iterable[BakeResult],
    standby_scans: Iterable[tuple[Job, Scan]],
) -> WatchedPaths:
    """The project's inputs, with each atlas's art and outputs."""
    read: set[tuple[str, AtlasId | Scope]] = {*project}
    read.update((path, job.id) for job, scan in standby_scans for path in scan.watch_paths)
    outputs: dict[str, set[tuple[str, AtlasId]]] = {plan.workspace.output: set() for plan in plans}
    for result in results:
        job, files = result.job, result.record.files if result.record else ()
        read.update((path, job.id) for path in result.scan.watch_paths)
        outputs.setdefault(job.workspace.output, set()).update((path, job.id) for path in files)
    return WatchedPaths(read, outputs, {plan.workspace.cache for plan in plans})


def _templates(plan: Plan) -> set[str]:
    """Templates are read with the config, so editing one changes the plan."""
    used = (item for recipe in plan.atlases for item in inputs(recipe.settings))
    return {joined(plan.workspace.root, item.name) for item in used if item.kind == "template"}
