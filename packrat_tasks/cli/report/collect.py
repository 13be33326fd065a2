"""Making each atlas as a bake would, without writing it. Only the cache changes."""

from collections.abc import Callable, Iterable, Mapping

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.partial import make_editions
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem
from packrat_tasks.cli.report.figures import Collector, Findings
from packrat_tasks.model.atlas import AtlasStats, Edition
from packrat_tasks.model.settings import Job
from packrat_tasks.preview.state import AtlasProblem

OnAtlas = Callable[[str, Job, Edition, AtlasStats], None]
"""Called for each atlas that has no errors, with its first edition."""


def collect(
    jobs: Mapping[str, Job], known: Iterable[Problem], on_atlas: OnAtlas | None
) -> Findings:
    """A broken atlas adds to the `known` errors, and does not stop the others."""
    builder, collector, errors = (
        Builder(),
        Collector(),
        [AtlasProblem(None, problem) for problem in known],
    )
    for name, job in jobs.items():
        try:
            editions, baked = make_editions(builder, job)
            if on_atlas:
                on_atlas(name, job, editions[0], baked.stats)
        except PackratError as error:
            errors += (AtlasProblem(name, problem) for problem in error.problems)
        except FileChangedError as error:
            problem = Problem(error.path, "changed during the report", "Run it again")
            errors.append(AtlasProblem(name, problem))
        else:
            collector.add(name, editions, job.recipe)
    return Findings(collector.atlases, collector.duplicates(), errors)
