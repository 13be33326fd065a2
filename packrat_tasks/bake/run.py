"""Baking one atlas, in outline.

1. Look at its sources and outputs (`status`). If nothing has changed, that is all.
2. Restore its finished files from the cache, or else make them (`steps`): read the art, name the
   frames, place them, paint the pages and export the descriptors.
3. Write the files that differ (`publishing`).

There is no separate incremental path. Every bake runs the same pure steps, and each step first
looks for its result in the cache, so an incremental build equals a clean one. If a file changes
meanwhile, the bake starts again.
"""

from typing import NamedTuple

from packrat_tasks.bake.products import keep, restore
from packrat_tasks.bake.result import Report
from packrat_tasks.bake.scan import Scan, atlas_key, scan
from packrat_tasks.bake.write import publish
from packrat_tasks.base.errors import PackratError, Problem, StaleScanError, fail_on
from packrat_tasks.base.memory import without_collecting
from packrat_tasks.cache.prune import bounded_cache
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import Product
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.update import Outputs
from packrat_tasks.parallel.workers import Workers

_MOST_LOOKS = 5


class Prepared(NamedTuple):
    """A product that was made ahead of its atlas's turn, and the account of that work."""

    product: Product
    report: Report


class BakeOptions(NamedTuple):
    """How a bake departs from the usual."""

    always: bool = False  # do all the work again
    repack: bool = False  # disregard the layout lock
    lenient: bool = False  # an overrun of the budget is no failure
    prepared: Prepared | None = None


def bake(job: Job, status: Scan, workers: Workers, orders: BakeOptions) -> Report:
    """Bring an atlas up to date, given a look at it. Failure is an outcome."""
    report = Report(job, status)
    with report.timing():
        try:
            _bake_until_settled(report, workers, orders)
        except PackratError as error:
            report.fail(error.problems)
        except MemoryError:
            fix = "Lower PACKRAT_JOBS or `max_size`, or split the atlas"
            report.fail([Problem(f"atlas {job.recipe.name}", "ran out of memory", fix)])
    if report.outcome != "up-to-date" and not report.reasons:
        report.reasons = ["repacked" if orders.repack else "always executed"]
    return report


def _bake_until_settled(report: Report, workers: Workers, orders: BakeOptions) -> None:
    for _ in range(_MOST_LOOKS):
        try:
            return _bake_once(report, workers, orders)
        except StaleScanError as error:
            changed, orders = str(error), orders._replace(prepared=None)
            report.look_again(scan(report.job, suspects=[changed]))
    raise PackratError([Problem(changed, "keeps changing", "Bake again once it is saved")])


def _bake_once(report: Report, workers: Workers, orders: BakeOptions) -> None:
    job, status = report.job, report.status
    if status.reasons or orders.always or orders.repack:
        with bounded_cache(job, trusted=not orders.always) as cache:
            outputs = Outputs(job.workspace, job.recipe.name, cache)
            if orders.prepared and report.adopt(orders.prepared.report):
                product = orders.prepared.product
            else:
                lock = None if orders.repack else status.lock
                product = produce(report, lock, cache, outputs, workers)
            fail_on([] if orders.lenient else product.stats.problems(job.workspace.config))
            publish(report, product, cache, outputs)
    elif status.record and not orders.lenient:  # A lenient bake may have written it.
        fail_on(status.record.stats.problems(job.workspace.config))


def produce(
    report: Report, lock: str | None, cache: Cache, outputs: Outputs, workers: Workers
) -> Product:
    """The files that are due, from the cache if it has them. If not, the outcome is `baked`."""
    job, status = report.job, report.status
    key = status.key if lock == status.lock else atlas_key(job, status.sources, lock)
    product = None if status.problems else restore(cache, key, outputs.content)
    if product is None:
        with without_collecting():
            from packrat_tasks.bake.pipeline import make  # only now, as it imports Pillow

            product = make(report, lock, cache, outputs.content, workers).product
        report.outcome = "baked"
        keep(cache, key, product)
    return product


def prepare(job: Job, status: Scan, workers: Workers, *, always: bool) -> Prepared:
    """All of a bake but the writing. Raises whatever the steps do."""
    report = Report(job, status)
    with report.timing(), Cache(job.workspace, trusted=not always) as cache:
        outputs = Outputs(job.workspace, job.recipe.name, cache)
        return Prepared(produce(report, status.lock, cache, outputs, workers), report)
