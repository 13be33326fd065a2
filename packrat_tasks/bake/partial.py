"""Bakes that stop short of the write, for the commands and the preview. Only the cache changes."""

from collections.abc import Generator
from contextlib import suppress
from typing import TypeVar, cast

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.collect import BakedVariant
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.steps import Art, Named, Placed
from packrat_tasks.bake.variant import finish_variant, start_variant
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import BakedFiles, Edition, PackedAtlas
from packrat_tasks.model.settings import Job

T = TypeVar("T")


def find_problems(builder: Builder, job: Job) -> list[Problem]:
    """What is wrong with an atlas's art. The listener hears the warnings."""
    scan = builder.scan(job)
    with suppress(FileChangedError), builder.tools(job) as tools:
        for variant in job.recipe.variants if scan.reasons else ():
            steps = run_steps(job, tools, BakeOptions(scan, restore=False, variants=[variant]))
            try:
                art, named = until(Art, steps), until(Named, steps)
            except PackratError as error:
                return list(error.problems)
            builder.listener.warned([*art.work.warnings, *named.work.warnings])
            if problems := [*scan.problems, *art.problems, *named.problems]:
                return problems
    return []


def describe(job: Job, sources: Sources, lock: str | None) -> PackedAtlas:
    """The first variant that these sources bake to. If it was baked, this reads only the cache."""
    job = job._replace(workspace=job.workspace._replace(trust_cache=True, jobs=1))
    options = BakeOptions(Scan(sources, lock), restore=False)
    with Builder().tools(job) as tools:
        return until(Placed, run_steps(job, tools, options)).atlas


def make_editions(builder: Builder, job: Job) -> tuple[list[Edition], BakedFiles]:
    editions = []
    with builder.tools(job) as tools:
        steps = run_steps(job, tools, BakeOptions(restore=False))
        while not isinstance(step := next(steps), BakedFiles):
            if isinstance(step, Edition):
                editions.append(step)
    return editions, step


def make_first_variant(job: Job, sources: Sources, lock: str | None) -> BakedVariant:
    """This leaves the cache no finished files, so the next `doit` still bakes."""
    with Builder().tools(job) as tools:
        variant, scan, on_disk = job.recipe.variants[0], Scan(sources, lock), tools.outputs.content
        started = _result(start_variant(job, variant, scan, tools, on_disk, restore=True))
        return _result(finish_variant(job, started, tools, on_disk))


def _result(steps: Generator[object, None, T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(T, end.value)
