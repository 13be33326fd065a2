"""The diff of a whole project. Start reading here."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from tempfile import TemporaryDirectory

from packrat_tasks.bake.atlas_key import atlas_key
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.memory import without_collecting
from packrat_tasks.base.names import natural, relative
from packrat_tasks.cache.prune import bounded_cache
from packrat_tasks.cache.store import Cache
from packrat_tasks.diff.atlas import AtlasVersion, Scanned
from packrat_tasks.diff.checkout import Checkout
from packrat_tasks.diff.configs import Today, configs_at
from packrat_tasks.diff.git import GitError, Repository
from packrat_tasks.diff.lfs import is_about_pointer
from packrat_tasks.diff.moves import moved_files
from packrat_tasks.diff.records import AnimationChange, AtlasChange, Diff, SpriteChange
from packrat_tasks.diff.renames import Moves
from packrat_tasks.diff.revisions import Revision, resolve
from packrat_tasks.diff.sides import RevisionSide, WorkTreeSide
from packrat_tasks.diff.sprites import Comparison
from packrat_tasks.model.settings import Job, Variant, shown_names
from packrat_tasks.outputs import layout_lock

_Side = RevisionSide | WorkTreeSide


@contextmanager
def open_diff(today: Today, words: Sequence[str], *, with_totals: bool) -> Iterator[Diff]:
    """The diff between the revisions that `words` name.

    Only the cache and a temporary folder change.
    """
    repository, notes = Repository.around(os.path.dirname(today.dodo)), list[str]()
    with ExitStack() as stack:
        stack.enter_context(without_collecting())
        scratch = stack.enter_context(
            TemporaryDirectory(prefix="packrat-diff-", ignore_cleanup_errors=True)
        )
        try:
            old, new = resolve(repository, words)
            side = partial(_side, repository, today, scratch, notes)
            moves = cache(partial(moved_files, repository, old, new))
            before, after = side(old), side(new) if new else WorkTreeSide(today.plans)
            if not (before.plans or after.plans):
                cause, fix = "neither has this project's config", "Compare later revisions"
                raise PackratError([Problem(f"{before.label} and {after.label}", cause, fix)])
            yield _Finder(before, after, stack).diff(moves, notes, with_totals=with_totals)
        except GitError as error:
            raise PackratError([error.problem(repository.top)]) from None


def _side(
    repository: Repository, today: Today, scratch: str, notes: list[str], revision: Revision
) -> RevisionSide:
    checkout = Checkout(repository, revision.commit, scratch)
    side = RevisionSide(revision, checkout, scratch)
    try:
        for workspace, recipes in configs_at(checkout, revision.label, today, notes):
            side.add(workspace, recipes)
    except PackratError as error:
        raise PackratError(map(side.labelled, error.problems)) from None
    return side


class _Finder:
    def __init__(self, old: _Side, new: _Side, stack: ExitStack) -> None:
        self._old, self._new, self._stack = old, new, stack
        self._caches: dict[str, Cache] = {}
        self._problems: list[Problem] = []

    def diff(self, moves: Moves, notes: list[str], *, with_totals: bool) -> Diff:
        """A broken atlas does not stop the others."""
        sprites: list[SpriteChange] = []
        animations: list[AnimationChange] = []
        atlases: list[AtlasChange] = []
        olds, news, broken = _jobs(self._old), _jobs(self._new), self._broken_tables()
        for name in sorted(olds | news, key=natural):
            jobs = olds.get(name), news.get(name)
            if None in jobs and any(job.recipe.name.startswith(broken) for job in jobs if job):
                continue
            try:
                before, after = self._versions(*jobs)
                comparison = Comparison(name, before, after, partial(self._moves, moves, *jobs))
            except PackratError as error:
                self._problems += error.problems
                notes.append(f"The atlas {name} was not compared.")
                continue
            sprites += comparison.sprites
            animations += comparison.animations()
            if with_totals and (before or after):
                try:
                    newer = after.totals() if after else None
                    atlases.append(AtlasChange(name, before.totals() if before else None, newer))
                except PackratError as error:
                    self._problems += error.problems
                    notes.append(f"The atlas {name} has no totals, as it cannot be baked.")
        notes += (f"Some atlases of {table[:-1]} were not compared." for table in broken)
        notes = list(dict.fromkeys([*notes, *_gaps(self._old, self._new)]))
        problems = _without_repeats(self._problems)
        return Diff(self._old.label, self._new.label, sprites, animations, atlases, notes, problems)

    def _broken_tables(self) -> tuple[str, ...]:
        """How the names of their atlases start. Those may only seem to be added or removed."""
        names = []
        for side in (self._old, self._new):
            for table in (table for plan in side.plans for table in plan.each_tables):
                self._problems += map(side.labelled, table.problems)
                names += [f"{table.recipe.name}/"] if table.problems else []
        return tuple(names)

    def _versions(
        self, old: Job | None, new: Job | None
    ) -> tuple[AtlasVersion | None, AtlasVersion | None]:
        """Neither, if the two have the same inputs.

        The new one goes first, so that the old one need not read what the two have in common.
        """
        after = self._new.scan(new, self._cache(new)) if new else None
        before = self._old.scan(old, self._cache(old)) if old else None
        if before and after and _key(before) == _key(after):
            return None, None
        newer = self._version(after, old, None)
        return self._version(before, new, newer), newer

    def _version(
        self, scanned: Scanned | None, other: Job | None, known: AtlasVersion | None
    ) -> AtlasVersion | None:
        if scanned is None:
            return None
        return AtlasVersion(scanned, _variant(scanned.job, other), self._cache(scanned.job), known)

    def _cache(self, job: Job) -> Cache:
        if (folder := job.workspace.cache) not in self._caches:
            self._caches[folder] = self._stack.enter_context(bounded_cache(job))
        return self._caches[folder]

    def _moves(self, moves: Moves, old: Job | None, new: Job | None) -> dict[str, str]:
        """git's moves, as the paths of sources."""
        if not (old and new):
            return {}
        start, end = self._old.root_of(old), self._new.root_of(new)
        return {relative(a, start): relative(b, end) for a, b in moves().items()}


def _without_repeats(problems: list[Problem]) -> list[Problem]:
    """One command fetches all of a revision's LFS objects, so one pointer is named."""
    first: dict[Problem | str, Problem] = {}
    for problem in problems:
        first.setdefault(problem.fix if is_about_pointer(problem) else problem, problem)
    return list(first.values())


def _jobs(side: _Side) -> dict[str, Job]:
    jobs = [Job(plan.workspace, recipe) for plan in side.plans for recipe in plan.atlases]
    names = shown_names(job.id for job in jobs)
    return {names[job.id]: job for job in jobs}


def _key(scanned: Scanned) -> str:
    try:
        return atlas_key(scanned.job, scanned.sources, layout_lock.load(scanned.job))
    except PackratError as error:
        raise PackratError(map(scanned.origin.labelled, error.problems)) from None


def _variant(job: Job, other: Job | None) -> Variant:
    """The one that is closest to the art as drawn, at a scale that both versions have if any."""
    shared = {variant.scale for variant in other.recipe.variants} if other else set()

    def distance(variant: Variant) -> tuple[bool, bool, float]:
        return variant.scale not in shared, variant.factor < 1, abs(variant.factor - 1)

    return min(job.recipe.variants, key=distance)


def _gaps(*sides: _Side) -> Iterator[str]:
    """Sentences on the art that no revision holds."""
    revisions = [side for side in sides if isinstance(side, RevisionSide)]
    missing = {path for side in revisions for path in side.missing}
    missing -= {path for side in revisions for path in side.found}
    if paths := sorted(missing.union(*(side.not_in_git for side in revisions)), key=natural):
        more = f" and {len(paths) - 1:,} more" if paths[1:] else ""
        them = "them" if more else "it"
        yield f"Git does not hold {paths[0]}{more}, so changes to {them} are not shown."
    plans = [plan for side in sides for plan in side.plans]
    recipes = [r for p in plans for r in p.singles + p.each_recipes]
    for task in sorted({task for recipe in recipes for task in recipe.after}):
        yield f"The task {task} is not run, so its art is compared only where git tracks it."
