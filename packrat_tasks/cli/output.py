"""What the commands that print JSON or write a page have in common."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

_STDOUT, _STDERR = 1, 2


def html_file(path: str) -> str:
    if not os.path.basename(path):
        raise argparse.ArgumentTypeError("give the name of a file, such as build/report.html")
    return path


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep out of the output whatever `dodo.py`, a plugin or their subprocesses print."""
    stream, saved = sys.stdout, os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stream.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)
