"""Baking the imported atlases into the cache alone, and comparing each with its old files."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from packrat_tasks.bake.baked_files import with_paths
from packrat_tasks.bake.builder import Builder, Policy
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem, fail_on
from packrat_tasks.base.names import folded, joined
from packrat_tasks.migrate.contents import described
from packrat_tasks.migrate.merging import Move
from packrat_tasks.migrate.places import in_output, is_inside
from packrat_tasks.migrate.proof import Proof, prove
from packrat_tasks.model.art import Sources
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.folder import read_output
from packrat_tasks.outputs.update import Outputs


class Trial(NamedTuple):
    move: Move
    old_files: list[str]  # the other tool's outputs that are still there, from the root
    is_replaced: bool  # whether Packrat's files have taken the place of any
    proof: Proof
    warnings: list[Problem]


def try_all(moves: Sequence[Move]) -> list[Trial]:
    """Raises the problems of all the atlases together."""
    builder, trials, problems = Builder(policy=Policy(uses_remote=False)), [], list[Problem]()
    try:
        for number, move in enumerate(moves, 1):
            try:
                trials.append(_try(builder, move, [later.job for later in moves[number:]]))
            except PackratError as error:
                problems += (_laid_to_origin(move, problem) for problem in error.problems)
            except FileChangedError as error:
                problems.append(Problem(error.path, "changed during the import", "Run it again"))
    finally:
        builder.end_run()
    fail_on(problems)
    return trials


def _laid_to_origin(move: Move, problem: Problem) -> Problem:
    """A table that fails its trial is never written, so nobody can mend it there."""
    if not move.is_new or problem.file != move.job.workspace.config:
        return problem
    fix = f"{problem.fix}. No table has been written, so do the like in the other tool"
    return problem._replace(file=move.old.origin, fix=fix)


def _try(builder: Builder, move: Move, upcoming: list[Job]) -> Trial:
    job = move.job
    scan, ahead = builder.scan_and_prefetch(job, partial(list, upcoming), None)
    options = BakeOptions(scan, ahead.baked if ahead and ahead.fits(scan) else None)
    with builder.tools(job) as tools:
        baked = until(BakedFiles, run_steps(job, tools, options))
        fail_on(baked.stats.problems(job.workspace.config))
        present = list(_present(move, scan.sources))
        old = [path for path in present if not _is_own(job, tools.outputs, path)]
        is_replaced, old = old != present, _without_strangers(move, old, baked)
        adopting = Outputs(job.workspace, job.recipe.name, tools.cache)
        adopt(adopting, job, old)
        adopting.check(adopting.with_manifest(baked.files), scan.sources)
    proof = prove(move, [] if is_replaced else old, baked.files)
    unread = (path for path in present if path not in old and path in move.old.old_descriptors)
    proof.gaps.extend(f"{path}, which Packrat cannot read" for path in unread if not is_replaced)
    return Trial(move, old, is_replaced, proof, with_paths(baked.warnings, job, scan.sources))


def adopt(outputs: Outputs, job: Job, old_files: Sequence[str]) -> None:
    """Let a write replace or remove these files, as they are now."""
    paths = filter(outputs.folder.contains, (in_output(job, path) for path in old_files))
    outputs.adopted = {path: content for path in paths if (content := outputs.content(path))}


def _present(move: Move, sources: Sources) -> Iterator[str]:
    """The old outputs that exist. Art is none, and nor is any file outside the project."""
    root, art = move.job.workspace.root, set(map(folded, sources.paths))
    for path in dict.fromkeys((*move.old.old_descriptors, *move.old.old_pages)):
        if os.path.isfile(joined(root, path)) and is_inside(root, path) and folded(path) not in art:
            yield path


def _without_strangers(move: Move, old: list[str], baked: BakedFiles) -> list[str]:
    """A file that is only named like an old one stays, unless a new one needs its place."""
    needed = {folded(file.path) for file in baked.files}
    kept = {path for path in old if folded(in_output(move.job, path)) in needed}
    if len(kept) < len(old):
        root, descriptors = move.job.workspace.root, move.old.old_descriptors
        parts = [p for p in old if p in descriptors], [p for p in old if p not in descriptors]
        kept.update(described(*parts, lambda path: read_output(joined(root, path))))
    return [path for path in old if path in kept]


def _is_own(job: Job, outputs: Outputs, path: str) -> bool:
    inside = in_output(job, path)
    return outputs.folder.contains(inside) and outputs.has_written(inside)
