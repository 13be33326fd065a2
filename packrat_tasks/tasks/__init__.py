"""The doit adapter.

Each atlas is a subtask whose one target is its manifest. It has no `file_dep`, because doit would
record a file saved during a build as built, and would miss an edited output. Actions and their
arguments can be pickled, which `doit -n` needs on Windows and macOS.
"""

import linecache
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

from doit import get_var

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.plan import Plan
from packrat_tasks.bake.shards import own_share
from packrat_tasks.base import console
from packrat_tasks.base.signals import end_quietly_on_ctrl_c
from packrat_tasks.config.api import Project, StrPath
from packrat_tasks.model.settings import Job
from packrat_tasks.tasks.atlas import atlas_task
from packrat_tasks.tasks.bundles import BundlesTeardown
from packrat_tasks.tasks.cleaning import Cleaner
from packrat_tasks.tasks.config_source import ConfigSource
from packrat_tasks.tasks.doit_run import dodo_frame
from packrat_tasks.tasks.other_shard import placeholder_task
from packrat_tasks.tasks.progress import track_run
from packrat_tasks.tasks.reporting import Action, DoitListener
from packrat_tasks.tasks.saved import commit_removals_at_once
from packrat_tasks.tasks.tidy import tidy_task

TaskCreator = Callable[[], Iterator[dict[str, Any]]]


class Watching(NamedTuple):
    builder: Builder
    plans: Sequence[tuple[ConfigSource, Plan]]  # those that cannot have changed since its last run


watching: ContextVar[Watching | None] = ContextVar("watching", default=None)
"""Set while the watcher runs doit. It cannot be an argument, as `dodo.py` makes the tasks."""


def atlas_tasks(config: StrPath | Project = "packrat.toml") -> TaskCreator:
    """A doit task creator with a subtask for each atlas. Assign it to `task_atlas` in `dodo.py`.

    `config` is a `Project`, or the path of a TOML file relative to the folder of `dodo.py`.
    """
    caller = dodo_frame()
    dodo = caller.f_globals
    folder, file = os.path.split(os.path.abspath(dodo.get("__file__", "dodo.py")))
    with suppress(OSError):
        if os.path.samefile(folder, "."):  # The path may go through a link, like /var on macOS.
            folder = os.getcwd()
    if watching.get() is None:
        track_run(folder)

    def task_atlas() -> Iterator[dict[str, Any]]:
        """Bake sprite atlases"""
        # Two Projects in one dodo.py are told apart by their task creators' names.
        names = [name for name, value in dodo.items() if value is task_atlas]
        name, profile = ":".join([file, *names[:1]]), get_var("profile") or ""
        yield from _subtasks(ConfigSource(config, folder, name, profile))

    task_atlas.__wrapped__ = _function_at(caller.f_lineno)  # type: ignore[attr-defined]
    return task_atlas


def _function_at(line: int) -> object:
    """A dummy function that appears to be defined at this line.

    doit orders tasks by the `def` lines of their creators, which it gets from `inspect`. That
    follows `__wrapped__`, so our creator can claim the line at which `dodo.py` made it.
    """
    file, lines = f"<task creator at {line}>", ["\n"] * (line - 1) + ["def creator(): pass\n"]
    linecache.cache[file] = (0, None, lines, file)
    names: dict[str, object] = {}
    exec(compile("".join(lines), file, "exec"), names)
    return names["creator"]


def _subtasks(source: ConfigSource) -> Iterator[dict[str, Any]]:
    console.escape_for_doit()
    end_quietly_on_ctrl_c()
    commit_removals_at_once()
    builder, plans = watching.get() or (Builder(DoitListener()), ())
    plan = next((plan for known, plan in plans if known == source), None) or source.plan()
    workspace = plan.workspace
    cleaner = Cleaner(builder, workspace)
    own = {recipe.name for recipe in own_share(workspace, plan.atlases)}
    bundles = BundlesTeardown(builder, plan)
    for job in (Job(workspace, recipe) for recipe in plan.atlases):
        is_own = job.recipe.name in own
        task = atlas_task(builder, job, cleaner) if is_own else placeholder_task(job)
        if is_own and workspace.bundles:
            task["teardown"].append(Action(bundles.run_once))
        yield task
    for table in plan.each_tables:
        from packrat_tasks.tasks.each import each_task

        yield each_task(builder, plan, table, cleaner)
    yield tidy_task(builder, source, plan)
