"""The `packrat` command. Baking itself is plain `doit`."""

import argparse
import os
import sys
from collections.abc import Sequence

from packrat_tasks import console
from packrat_tasks.cli import cache, check, init, repack, unpack
from packrat_tasks.errors import PackratError
from packrat_tasks.watch import command as watch

_COMMANDS = {
    "init": init,
    "watch": watch,
    "check": check,
    "repack": repack,
    "unpack": unpack,
    "cache": cache,
}
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Each command is a module with a `PURPOSE`, an `add_arguments` and a `run`."""
    parser = argparse.ArgumentParser("packrat", description="Sprite atlases. To bake, run doit.")
    parsers = parser.add_subparsers(title="commands", dest="command", required=True)
    for name, command in _COMMANDS.items():
        purpose = command.PURPOSE
        command.add_arguments(parsers.add_parser(name, help=purpose, description=purpose))
    parsed = parser.parse_args(arguments)
    try:
        return int(_COMMANDS[parsed.command].run(parsed))
    except PackratError as error:
        console.complain(error.problems)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has left. Flushing would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
