"""The `packrat` command.

Packrat's own modules are imported only once `main` has begun. That takes most of a short run, and
a Ctrl-C meanwhile would otherwise end in a traceback.
"""

import argparse
import os
import sys
from collections.abc import Sequence

_USAGE_ERROR, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED


def make_parser() -> argparse.ArgumentParser:
    """Each command is a module with a `PURPOSE`, an `add_arguments` and a `run`."""
    from packrat_tasks.cli import bake, cache, check, diff, importing, init, repack, report, unpack
    from packrat_tasks.watch import command as watch

    commands = {
        "init": init,
        "import": importing,
        "bake": bake,
        "watch": watch,
        "check": check,
        "diff": diff,
        "report": report,
        "repack": repack,
        "unpack": unpack,
        "cache": cache,
    }
    parser = argparse.ArgumentParser("packrat", "packrat COMMAND ...")
    parser.add_argument("--version", action="store_true", help="show Packrat's version and exit")
    parsers = parser.add_subparsers(title="commands", metavar="COMMAND", prog="packrat")
    for name, command in commands.items():
        subparser = parsers.add_parser(name, help=command.PURPOSE, description=command.PURPOSE)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def _run(arguments: Sequence[str] | None) -> int:
    from packrat_tasks.base import console
    from packrat_tasks.base.errors import PackratError, Problem
    from packrat_tasks.watch.streams import open_missing

    open_missing()
    parser = make_parser()
    parsed = _parse(parser, arguments)
    try:
        if parsed.version:
            from importlib.metadata import version

            console.say(f"packrat {version('packrat-tasks')}")
            return 0
        if "run" in parsed:
            return int(parsed.run(parsed))
        parser.print_help(sys.stderr)
        return _USAGE_ERROR
    except PackratError as error:
        console.complain(error.problems)
    except BrokenPipeError:  # The reader, such as `head`, has exited.
        _discard_stdout()
    except OSError as error:  # Such as a full disk under `packrat report > FILE`.
        _discard_stdout()
        cause = error.strerror or str(error)
        console.complain([Problem(error.filename or "packrat", cause, "Fix that, and try again")])
    return 1


def _parse(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> argparse.Namespace:
    """As with doit, `name=value` may come anywhere. No atlas has `=` in its name."""
    parsed, rest = parser.parse_known_args(arguments)
    if "variables" not in parsed:
        return parser.parse_args(arguments)
    listed = "revisions" if "revisions" in parsed else "atlases"
    words = [*getattr(parsed, listed, ()), *parsed.variables, *rest]
    parsed.variables = [word for word in words if "=" in word and not word.startswith("-")]
    names = [word for word in words if word not in parsed.variables]
    if unknown := [word for word in names if word.startswith("-") or listed not in parsed]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    setattr(parsed, listed, names)
    return parsed


def _discard_stdout() -> None:
    """Drop unwritten output, which would fail again when Python flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
