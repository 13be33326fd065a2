"""Making each atlas as a bake would, without writing it. Only the cache changes."""

from collections.abc import Callable, Iterable, Mapping

from packrat_tasks.bake.pipeline import Made, make
from packrat_tasks.bake.result import Report
from packrat_tasks.bake.scan import scan
from packrat_tasks.base.errors import PackratError, Problem, StaleScanError
from packrat_tasks.cache.prune import bounded_cache
from packrat_tasks.cli.report.figures import Findings, Tally
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.parallel.workers import workers_for
from packrat_tasks.preview.state import Fault

Witness = Callable[[str, Job, Made], None]
"""Is shown each sound atlas, with its name."""


def survey(jobs: Mapping[str, Job], known: Iterable[Problem], witness: Witness | None) -> Findings:
    """A broken atlas adds to the errors that are already known, and stops no other."""
    tally, errors = Tally(), [Fault(None, problem) for problem in known]
    for name, job in jobs.items():
        try:
            made = _made(job)
            if witness:
                witness(name, job, made)
        except PackratError as error:
            errors += (Fault(name, problem) for problem in error.problems)
        except StaleScanError as error:
            problem = Problem(str(error), "changed during the report", "Report again")
            errors.append(Fault(name, problem))
        else:
            settings = job.recipe.settings
            tally.add(name, made.editions, settings.budget or {}, settings.source_scale)
    return Findings(tally.atlases, tally.duplicates(), errors)


def _made(job: Job) -> Made:
    status = scan(job)
    with bounded_cache(job) as cache:
        on_disk = Outputs(job.workspace, job.recipe.name, cache).content
        return make(Report(job, status), status.lock, cache, on_disk, workers_for(job.workspace))
