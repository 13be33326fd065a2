"""The two sides of a diff: which atlases the work tree or a revision has, and their sources."""

import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from packrat_tasks.bake.plan import Plan, make_plan
from packrat_tasks.base.errors import Problem, fail_on
from packrat_tasks.base.globs import has_wildcard
from packrat_tasks.base.names import is_below, joined, relative
from packrat_tasks.cache.file_hashes import FileHashes
from packrat_tasks.cache.records import Records
from packrat_tasks.cache.store import Cache
from packrat_tasks.diff.atlas import Scanned
from packrat_tasks.diff.checkout import Checkout
from packrat_tasks.diff.lfs import is_about_pointer
from packrat_tasks.diff.records import WORK_TREE
from packrat_tasks.diff.revisions import Revision
from packrat_tasks.model.art import Sources
from packrat_tasks.model.settings import Job, Recipe, Workspace
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.sources.decode.types import EXPORT_EXTENSIONS, EXTENSIONS, is_svg
from packrat_tasks.sources.find.checkout import unfetched
from packrat_tasks.sources.find.discovery import extension_of, find_art
from packrat_tasks.sources.find.files import PAGE_PREFIX, hash_source, unreadable
from packrat_tasks.sources.find.tree import Tree
from packrat_tasks.sources.hashing import find_and_hash, has_svg, without_pages


class WorkTreeSide:
    label = WORK_TREE

    def __init__(self, plans: Sequence[Plan]) -> None:
        self.plans = [_plan(p.workspace, p.singles + p.each_recipes) for p in plans]

    def scan(self, job: Job, cache: Cache) -> Scanned:
        found = find_and_hash(job, cache, (), None)
        fail_on(found.problems)
        return Scanned(job, found.sources, self)

    def fill(self, job: Job, paths: Sequence[str]) -> None:
        """Its files are all there."""

    def labelled(self, problem: Problem) -> Problem:
        return problem

    def root_of(self, job: Job) -> str:
        return os.path.realpath(job.workspace.root)


class RevisionSide:
    """Its jobs are rooted in the checkout, and use the work tree's cache."""

    def __init__(self, revision: Revision, checkout: Checkout, scratch: str) -> None:
        self.label, self._commit = revision
        self.plans: list[Plan] = []
        self.not_in_git: set[str] = set()  # art and other inputs, as messages name them
        self.found: set[str] = set()  # the paths of `sources` and `each` that exist, then or today
        self.missing: set[str] = set()  # and the others
        self._checkout, self._scratch = checkout, scratch

    def add(self, workspace: Workspace, recipes: list[Recipe]) -> None:
        """Lay out the art of one config, and find its atlases."""
        home = self._at_home(workspace)
        recipes = [_with_relative_paths(recipe, home.root) for recipe in recipes]
        for recipe in recipes:
            for pattern in recipe.sources + recipe.each:
                for path in _places(home, pattern):
                    self._checkout.lay_out(path)
            self._checkout.borrow(_art_today(Job(home, recipe)), untracked=bool(recipe.after))
            for start in map(_fixed_part, recipe.sources + recipe.each):
                exists = any(os.path.exists(joined(w.root, start)) for w in (workspace, home))
                (self.found if exists else self.missing).add(start)
        self.plans.append(_plan(workspace, recipes))

    def scan(self, job: Job, cache: Cache) -> Scanned:
        """Only the files that differ from the work tree's are checked out."""
        art, problems, *_ = find_art(job)
        fail_on(map(self.labelled, problems))
        names, paths = [name for name, _ in art], [path for _, path in art]
        sources = Sources(names, paths, self._digests(job, paths, cache))
        if PAGE_PREFIX in "".join(sources.digests):
            sources = without_pages(sources, job, [])
        others = (
            {self._checkout.original_of(lock_path(job))} if job.recipe.settings.stable else set()
        )
        self._checkout.provide(others)
        if job.recipe.settings.fonts or has_svg(paths):
            sources, others = self._with_svg_inputs(job, sources)
        if borrowed := self._checkout.borrowed:
            root = self.root_of(job)
            used = {*others, *self._full_paths(job, sources.paths)}
            self.not_in_git.update(relative(path, root) for path in used & borrowed)
        return Scanned(job, sources, self)

    def fill(self, job: Job, paths: Sequence[str]) -> None:
        self._checkout.fill(self._full_paths(job, paths))

    def labelled(self, problem: Problem) -> Problem:
        """With the revision's name, and with a fix that suits a revision."""
        file, cause, fix = problem
        if is_about_pointer(problem):
            fix = f"Run `git lfs fetch origin {self._commit}`"
        elif problem == unfetched(file):
            cause = "this clone lacks the submodule's commit"
            fix = "Run `git submodule update --init --recursive`, and fetch its whole history"
        return Problem(f"{file} at {self.label}", cause, fix)

    def root_of(self, job: Job) -> str:
        """Where its config's folder would lie in the work tree."""
        return self._checkout.original_of(job.workspace.root)

    def _full_paths(self, job: Job, paths: Iterable[str]) -> list[str]:
        root = self.root_of(job)
        return [_full(root, path) for path in paths]

    def _at_home(self, workspace: Workspace) -> Workspace:
        root, output = map(self._checkout.original_of, (workspace.root, workspace.output))
        return workspace._replace(root=root, output=output)

    def _digests(self, job: Job, paths: list[str], cache: Cache) -> list[str]:
        checkout, home = self._checkout, self._at_home(job.workspace)
        full = dict(zip(paths, self._full_paths(job, paths), strict=True))
        differing = {
            p for p in full if checkout.has(full[p]) and not checkout.in_work_tree(full[p])
        }
        checkout.fill(full[path] for path in differing)
        found = {path: hash_source(checkout.copy_of(full[path])) for path in differing}
        same = [path for path in full if path not in differing]
        key = Records(cache, home).key("sources", job.recipe.name)
        digests, errors = FileHashes(cache, key, home.root, hash_source).digests(same)
        fail_on(unreadable(path, full[path], error) for path, error in errors.items())
        found.update(zip(same, digests, strict=True))
        return [found[path] for path in paths]

    def _with_svg_inputs(self, job: Job, sources: Sources) -> tuple[Sources, set[str]]:
        """A linked drawing may have links of its own, so this goes on until nothing is new."""
        from packrat_tasks.sources.svg_inputs import with_inputs

        self.fill(job, list(filter(is_svg, sources.paths)))
        with Cache(job.workspace._replace(cache=os.path.join(self._scratch, "cache"))) as cache:
            while True:
                problems: list[Problem] = []
                whole, copies = with_inputs(job, cache, sources, (), problems)
                used = {self._checkout.original_of(os.path.normpath(copy)) for copy in copies}
                if not self._checkout.provide(used):
                    fail_on(map(self.labelled, problems))
                    return whole, used


def _plan(workspace: Workspace, recipes: Iterable[Recipe]) -> Plan:
    """An atlas whose folder is missing has no sprites, which is no error here."""
    return make_plan(workspace, [recipe._replace(allow_empty=True) for recipe in recipes])


def _full(root: str, path: str) -> str:
    return os.path.normpath(joined(root, path))


def _with_relative_paths(recipe: Recipe, root: str) -> Recipe:
    """An absolute path would lead out of the checkout."""

    def moved(patterns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            relative(p, root) + "/" * p.endswith("/") if os.path.isabs(p) else p for p in patterns
        )

    sources, each, exclude = map(moved, (recipe.sources, recipe.each, recipe.exclude))
    return recipe._replace(sources=sources, each=each, exclude=exclude)


def _fixed_part(pattern: str) -> str:
    return "/".join(takewhile(lambda part: not has_wildcard(part), pattern.split("/"))) or "."


def _places(home: Workspace, pattern: str) -> set[str]:
    """The paths at or below which lies all that decides what a pattern finds."""
    start = _fixed_part(pattern)
    if extension_of(start) in set(EXTENSIONS) - set(EXPORT_EXTENSIONS):  # An export may win.
        start = posixpath.dirname(start)
    forms = (start, unicodedata.normalize("NFC", start), unicodedata.normalize("NFD", start))
    paths = {_full(home.root, form) for form in forms}
    return paths | {home.output for path in paths if is_below(path, home.output)}


def _art_today(job: Job) -> Iterator[str]:
    """The full paths of the art that a recipe or an `each` table would find in the work tree."""
    tree, root = Tree(job), job.workspace.root
    for pattern in job.recipe.sources + job.recipe.each:
        for match in tree.matches(pattern.removesuffix("/")):
            for prefix, _, names in tree.files(match):
                folder = _full(root, prefix)
                art = (name for name in names if name.rpartition(".")[2].lower() in EXTENSIONS)
                yield from (joined(folder, name) for name in art)
