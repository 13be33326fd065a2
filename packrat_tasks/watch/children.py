"""Passing SIGTERM on to the commands that tasks have started.

A terminal sends Ctrl-C to them too, but SIGTERM reaches this process alone. doit would leave the
command running, and its threads that read the command's output would hold up the exit.
"""

import os
import signal
import subprocess
from collections import defaultdict
from contextlib import suppress


def terminate_descendants() -> None:
    children = _children_by_parent()
    waiting = children.pop(os.getpid(), [])
    while waiting:
        process = waiting.pop()
        waiting += children.pop(process, [])
        with suppress(OSError):
            os.kill(process, signal.SIGTERM)


def _children_by_parent() -> dict[int, list[int]]:
    """Empty where there is no `ps`."""
    children = defaultdict(list)
    command = ["ps", "-A", "-o", "pid=", "-o", "ppid="]
    with (
        suppress(OSError, ValueError),
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as ps,
    ):
        for line in ps.communicate()[0].splitlines():
            process, parent = map(int, line.split())
            if process != ps.pid:
                children[parent].append(process)
    return children
