"""Baking in place of the old outputs.

Every old file is copied to `rescued/` before the first is touched. Each atlas is then written as
any bake writes it, whole or not at all, and a run that was killed can be repeated.
"""

import os
from collections.abc import Sequence
from itertools import chain, count

from packrat_tasks.bake import bundles
from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.result import Written
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem, fail_on
from packrat_tasks.base.files import read_file
from packrat_tasks.base.names import joined
from packrat_tasks.base.replacing import save
from packrat_tasks.cache.database import make_cache_folder
from packrat_tasks.cache.store import Cache
from packrat_tasks.migrate.places import in_output
from packrat_tasks.migrate.trial import Trial, adopt
from packrat_tasks.model.limits import MAX_OUTPUT_BYTES
from packrat_tasks.model.settings import Job, Workspace
from packrat_tasks.outputs import former_folders
from packrat_tasks.outputs.folder import Folder
from packrat_tasks.outputs.sweep import sweep


def rescued_folder(workspace: Workspace) -> str:
    return os.path.join(workspace.cache, "rescued")


def rescue(workspace: Workspace, paths: Sequence[str]) -> None:
    """Copy files to their paths below `rescued/`. An earlier, different copy is kept too."""
    for path in paths:
        try:
            make_cache_folder(workspace.cache)
            data = read_file(joined(workspace.root, path), MAX_OUTPUT_BYTES)
            stem, extension = os.path.splitext(joined(rescued_folder(workspace), path))
            os.makedirs(os.path.dirname(stem), exist_ok=True)
            for copy in chain([stem + extension], (f"{stem}.{n}{extension}" for n in count(2))):
                if not os.path.lexists(copy):
                    save(copy, data)
                if read_file(copy, MAX_OUTPUT_BYTES) == data:
                    break
        except OSError as error:
            cause = f"cannot be copied to {workspace.shown(rescued_folder(workspace))}"
            fix = "Check its permissions and the free disk space"
            raise PackratError([Problem(path, f"{cause} ({error.strerror})", fix)]) from None


def finish(plan: Plan) -> list[Problem]:
    """Do the rest of what doit would, once the atlases are replaced. Gives the warnings."""
    _follow_output(Builder(), plan)
    return bundles.write(plan) if plan.workspace.bundles else []


def replace(trial: Trial) -> list[Problem]:
    """Gives the warnings."""
    job = trial.move.job
    try:
        with Builder().tools(job) as tools:
            rescue(job.workspace, trial.old_files)  # in case one has been saved again since
            adopt(tools.outputs, job, trial.old_files)
            written = until(Written, run_steps(job, tools, BakeOptions()))
            adopted = tools.outputs.adopted
    except FileChangedError as error:
        problem = Problem(error.path, "changed during the import", "Run it again")
        raise PackratError([problem]) from None
    for path in trial.old_files:
        if in_output(job, path) not in adopted:  # The write has dealt with those in its folder.
            os.remove(joined(job.workspace.root, path))
    return [warning for warning in written.warnings if warning not in trial.warnings]


def _follow_output(builder: Builder, plan: Plan) -> None:
    """If an import has widened `output`, bring the earlier atlases' manifests there."""
    with Cache(plan.workspace) as cache:
        former = [Folder(each) for each in former_folders.of(plan.workspace, cache)]
    if moved := [r for r in plan.atlases if any(folder.manifests_of(r.name) for folder in former)]:
        fail_on(p for recipe in moved for p in builder.bake(Job(plan.workspace, recipe)).problems)
        others = {m.atlas for f in former for m in f.manifests()} - {r.name for r in moved}
        for _, changes in sweep(plan.workspace, plan.atlases, left_alone=others):
            builder.listener.warned(changes.warnings)
