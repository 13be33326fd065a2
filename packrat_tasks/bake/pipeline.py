"""The outline of a bake.

Nothing is ever patched. A result is either made as a clean build makes it, or taken whole from the
cache under a key of all its inputs, so an incremental build equals a clean one.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from packrat_tasks.bake.atlas_key import atlas_key
from packrat_tasks.bake.baked_files import OnDisk, restore, store
from packrat_tasks.bake.result import Written
from packrat_tasks.bake.scan import Scan, scan_atlas
from packrat_tasks.bake.tools import Tools
from packrat_tasks.bake.write import BeforeWrite, write
from packrat_tasks.base.errors import fail_on
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import Job, Variant

if TYPE_CHECKING:
    from packrat_tasks.bake.variant import VariantStep

    StepResult = Scan | VariantStep | BakedFiles | Written

T = TypeVar("T")


class BakeOptions(NamedTuple):
    scan: Scan | None = None  # if one has just been taken
    baked: BakedFiles | None = None  # if another process has made it from that scan
    restore: bool = True  # Skip steps if the cache has the finished files or an arrangement.
    repack: bool = False  # Disregard the layout lock.
    variants: Sequence[Variant] = ()  # only these, for a caller that stops before the `BakedFiles`
    allows_over_budget: bool = False
    before_write: BeforeWrite | None = None


def run_steps(job: Job, tools: Tools, options: BakeOptions) -> Iterator["StepResult"]:
    """Bake an atlas, yielding each step's result. A caller that needs only some stops reading.

    Raises PackratError for bad input, and FileChangedError if a file changes meanwhile.
    """
    cache = tools.cache
    yield (scan := options.scan or scan_atlas(job, cache))

    inputs, on_disk = scan, _on_disk(scan, tools)
    if options.repack:
        inputs = scan._replace(lock=None, key=atlas_key(job, scan.sources, None))
    baked, may_restore = options.baked, options.restore and not scan.problems
    if may_restore and not baked:
        baked = restore(cache, inputs.key, on_disk)

    if baked is None:
        from packrat_tasks.bake.collect import collect
        from packrat_tasks.bake.variant import finish_variant, start_variant

        started, finished = [], []
        for variant in options.variants or job.recipe.variants:
            steps = start_variant(job, variant, inputs, tools, on_disk, restore=may_restore)
            started.append((yield from steps))
        for each in started:
            finished.append((yield from finish_variant(job, each, tools, on_disk)))
        baked = collect(job, scan.sources, finished)
        store(cache, inputs.key, baked)
    yield baked

    if not options.allows_over_budget:
        fail_on(baked.stats.problems(job.workspace.config))
    yield write(job, scan, baked, tools, options.before_write)


def _on_disk(scan: Scan, tools: Tools) -> OnDisk:
    """The scan has just seen most outputs. The write step looks at them all again."""
    recorded = scan.record.files if scan.record else {}
    intact = (
        {p: recorded[p] for p in recorded if p not in scan.damaged} if scan.damaged else recorded
    )
    return lambda path: intact.get(path) or tools.outputs.content(path)


def until(kind: type[T], results: Iterable[object]) -> T:
    """Run the steps as far as the first result of this kind."""
    return next(result for result in results if isinstance(result, kind))
