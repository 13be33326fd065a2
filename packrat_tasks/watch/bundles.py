"""Noticing that `bundles.json` needs to be written again.

The file is stamped before it is read, by a run or by the check here. So a change at any moment
leaves a stamp that differs, and a file that a run cannot mend starts no further run.
"""

from collections.abc import Iterable

from packrat_tasks.bake.plan import Plan
from packrat_tasks.base.names import joined
from packrat_tasks.model.settings import BUNDLES_FILE
from packrat_tasks.tasks.bundles import bundles_are_stale
from packrat_tasks.watch.stamps import changed_at


class BundleFiles:
    def __init__(self) -> None:
        self._stamps: dict[str, float] = {}

    def before_run(self, plans: Iterable[Plan]) -> None:
        self._stamps = {path: changed_at(path) for path in bundle_files(plans)}

    def need_run(self, plans: Iterable[Plan]) -> bool:
        for path, plan in bundle_files(plans).items():
            stamp = changed_at(path)
            if stamp != self._stamps.get(path) and bundles_are_stale(plan):
                return True
            self._stamps[path] = stamp
        return False


def bundle_files(plans: Iterable[Plan]) -> dict[str, Plan]:
    return {joined(p.workspace.output, BUNDLES_FILE): p for p in plans if p.workspace.bundles}
