"""The files that git knows to have moved, even if they were edited afterwards."""

from contextlib import suppress

from packrat_tasks.diff.git import GitError, Repository
from packrat_tasks.diff.revisions import Revision

_RENAMES = ("-z", "--find-renames", "--diff-filter=R", "--name-status", "--ignore-submodules")


def moved_files(repository: Repository, old: Revision, new: Revision | None) -> dict[str, str]:
    """The new full path for each old one, from the commits between, the index and the two ends."""
    start, end = f"{old.commit}", f"{new.commit}" if new else "HEAD"
    history = (
        "log",
        "--format=",
        "--no-show-signature",
        "--reverse",
        "--topo-order",
        *_RENAMES,
        f"{start}..{end}",
        "--",
    )
    moves = _renames(repository, *history)
    if not new:
        moves += _renames(repository, "diff-index", "--cached", *_RENAMES, "HEAD", "--")
    origins: dict[str, str] = {}
    for before, after in moves:
        origins[after] = origins.pop(before, before)
    found = dict(_renames(repository, "diff-tree", "-r", *_RENAMES, start, end, "--"))
    found |= {before: after for after, before in origins.items()}
    return {repository.full(before): repository.full(after) for before, after in found.items()}


def _renames(repository: Repository, *command: str) -> list[tuple[str, str]]:
    """PNGs that are only alike do not count: they may share just a colour profile."""
    with suppress(GitError):  # There is no commit yet, or a partial clone lacks the files.
        items = repository.items(*command)
        return [
            (before, after)
            for score, before, after in zip(items[::3], items[1::3], items[2::3], strict=False)
            if score.endswith("100") or not after.lower().endswith(".png")
        ]
    return []
