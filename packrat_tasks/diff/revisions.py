"""The commits that a command line names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.diff.git import Repository

_SHORT_HASH = 10
_DEEPEN = (
    "Run `git fetch --unshallow`, or in CI set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
)


class Revision(NamedTuple):
    label: str
    commit: str | None  # None before the first commit


def resolve(repository: Repository, words: Sequence[str]) -> tuple[Revision, Revision | None]:
    """The old revision, and the new one unless it is the work tree. Ranges are as in `git diff`."""
    if len(words) == 1 and (found := re.fullmatch(r"(.*?)(\.\.\.?)(.*)", words[0])):
        old, new = (_revision(repository, found[end] or "HEAD") for end in (1, 3))
        return (_fork_point(repository, old, new) if found[2] == "..." else old), new
    if list(words) in ([], ["HEAD"]):
        return Revision("HEAD", _commit(repository, "HEAD")), None
    old, *rest = (_revision(repository, word) for word in words)
    return old, rest[0] if rest else None


def _commit(repository: Repository, word: str) -> str | None:
    """In two steps, as a suffix would become part of a search such as `:/text`."""
    found = repository.answer("rev-parse", "--verify", "--quiet", word)
    if not found or found.startswith("^"):
        return None
    if word == "HEAD":
        return found
    return repository.answer("rev-parse", "--verify", "--quiet", found + "^{commit}")


def _revision(repository: Repository, word: str) -> Revision:
    if commit := _commit(repository, word):
        return Revision(word[:_SHORT_HASH] if word == commit else word, commit)
    cause = "git knows no such revision"
    fix = "Give a branch, a tag or a commit, and `git fetch` it if it is not here yet"
    if _commit(repository, f"origin/{word}"):
        fix = f"Perhaps you meant `origin/{word}`"
    elif _is_shallow(repository):
        cause, fix = "this shallow clone has no such revision", _DEEPEN
        fix += "" if re.search(r"[~^]", word) else ", and fetch its branch"
    elif not _commit(repository, "HEAD"):
        cause, fix = f"{cause}, as there is no commit yet", "Commit first, or name no revision"
    raise PackratError([Problem(word, cause, fix)])


def _fork_point(repository: Repository, old: Revision, new: Revision) -> Revision:
    if commit := repository.answer("merge-base", f"{old.commit}", f"{new.commit}"):
        return old if commit == old.commit else Revision(commit[:_SHORT_HASH], commit)
    cause, fix = "they have no commit in common", "Write two dots in place of three"
    if _is_shallow(repository):
        cause, fix = "this shallow clone lacks the commit at which they parted", _DEEPEN
    raise PackratError([Problem(f"{old.label}...{new.label}", cause, fix)])


def _is_shallow(repository: Repository) -> bool:
    return repository.line("rev-parse", "--is-shallow-repository") == "true"
