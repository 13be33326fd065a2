"""`--exec`: the user's command, run after each change without holding up the next bake."""

import sys
import threading
from collections.abc import Sequence
from queue import SimpleQueue

from packrat_tasks.base import console
from packrat_tasks.base.errors import Problem
from packrat_tasks.watch.children import Children
from packrat_tasks.watch.results import Change

# In characters. cmd.exe takes 8,191 in a variable, and Linux 128 KiB.
_LONGEST_LIST = 8_000 if sys.platform == "win32" else 30_000


class ExecCommand:
    """Runs one command at a time. Changes that arrive meanwhile are merged into the next run."""

    def __init__(self, command: str, children: Children) -> None:
        self._command, self._children = command, children
        self._changes: SimpleQueue[Change] = SimpleQueue()
        threading.Thread(target=self._work, name="exec", daemon=True).start()

    def trigger(self, change: Change) -> None:
        self._changes.put(change)

    def _work(self) -> None:
        while True:
            changes = [self._changes.get()]
            while not self._changes.empty():
                changes.append(self._changes.get())
            lists = [_batches(names) for names in zip(*changes, strict=True)]
            for number in range(max(map(len, lists))):
                # A list with fewer batches repeats its last one.
                if cause := self._run([each[min(number, len(each) - 1)] for each in lists]):
                    console.complain([Problem("--exec", cause, "It runs again at the next change")])

    def _run(self, lists: Sequence[str]) -> str | None:
        """Returns the cause if it fails."""
        # Names are never put into the command, where they could be run as shell code.
        variables = {
            f"PACKRAT_CHANGED_{field.upper()}": names
            for field, names in zip(Change._fields, lists, strict=True)
        }
        try:
            status = self._children.run(self._command, variables)
        except OSError as error:
            return f"the command cannot be started ({error.strerror})"
        return f"the command ended with status {status}" if status else None


def _batches(lists: Sequence[Sequence[str]]) -> list[str]:
    """The names, one per line, split into strings that each fit in an environment variable."""
    batches = [""]
    for name in dict.fromkeys(name for names in lists for name in names):
        if len(batches[-1]) + len(name) > _LONGEST_LIST:
            batches.append("")
        batches[-1] += name + "\n"
    return [batch.removesuffix("\n") for batch in batches]
