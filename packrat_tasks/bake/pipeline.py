"""The outline of a bake.

There is no separate incremental path. Every bake runs the same steps, and the costly ones first
look for their result in the cache, so an incremental build equals a clean one.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from packrat_tasks.bake.baked_files import restore, store
from packrat_tasks.bake.result import Written
from packrat_tasks.bake.scan import Scan, atlas_key, scan_atlas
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
    cache, _, outputs = tools
    yield (scan := options.scan or scan_atlas(job, cache))

    lock = None if options.repack else scan.lock
    key = atlas_key(job, scan.sources, lock) if options.repack else scan.key
    baked, may_restore = options.baked, options.restore and not scan.problems
    if may_restore and not baked:
        baked = restore(cache, key, outputs.content)

    if baked is None:
        from packrat_tasks.bake.steps import collect
        from packrat_tasks.bake.variant import bake_variant

        variants = []
        for variant in options.variants or job.recipe.variants:
            steps = bake_variant(job, variant, scan, lock, tools, restore=may_restore)
            variants.append((yield from steps))
        baked = collect(job, scan.sources, variants)
        store(cache, key, baked)
    yield baked

    if not options.allows_over_budget:
        fail_on(baked.stats.problems(job.workspace.config))
    yield write(job, scan, baked, tools, options.before_write)


def until(kind: type[T], results: Iterable[object]) -> T:
    """Run the steps as far as the first result of this kind."""
    return next(result for result in results if isinstance(result, kind))
