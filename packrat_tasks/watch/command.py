"""`packrat watch`, also available as `doit packrat-watch`."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from doit.cmd_base import Command

from packrat_tasks.base import console
from packrat_tasks.base.errors import PackratError
from packrat_tasks.tasks.load_for_commands import add_dodo_arguments, dodo_options, profile_words
from packrat_tasks.watch.shutdown import until_stopped
from packrat_tasks.watch.streams import ignore_write_errors

if TYPE_CHECKING:
    from packrat_tasks.watch.children import Children

PURPOSE = "run doit whenever art is saved"
DEFAULT_PORT = 7225
_USAGE_ERROR = 3  # the same exit status as doit's


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tasks = "the tasks to run, with their own options (default: as for plain doit)"
    parser.add_argument("tasks", nargs=argparse.REMAINDER, metavar="TASK", help=tasks)
    _add_options(parser)


def _add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--serve",
        nargs="?",
        const=DEFAULT_PORT,
        type=port,
        metavar="PORT",
        help=f"serve a live preview and reload events on localhost (default port {DEFAULT_PORT})",
    )
    add(
        "--edit",
        action="store_true",
        help="let the preview save pivots and nine-slices in the config (implies --serve)",
    )
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let web pages from this origin use the server, as local pages can",
    )
    add("--poll", action="store_true", help="poll for changes (WSL, containers, network drives)")
    add("--exec", metavar="CMD", help="a shell command to run after outputs have changed")
    add("--stop-with", type=int, metavar="PID", help="stop when this process has ended")
    add_dodo_arguments(parser)


def port(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)


def run(arguments: argparse.Namespace, doit_options: Mapping[str, Any] = {}) -> int:
    """Watch until stopped, and return the exit status."""
    from packrat_tasks.watch.children import Children  # Other commands need not load psutil.

    _parse_trailing_options(arguments)
    ignore_write_errors()
    children = Children()
    with until_stopped(children.end):
        try:
            _watch(arguments, {**doit_options, **dodo_options(arguments)}, children)
        except PackratError as error:
            console.complain(error.problems)
            return 1
        return _USAGE_ERROR
    return 0


def _parse_trailing_options(arguments: argparse.Namespace) -> None:
    """The watcher's options may follow a task. The task gets the rest, and all after `--`."""
    parser = argparse.ArgumentParser("packrat watch", allow_abbrev=False)
    _add_options(parser)
    words = arguments.tasks
    end = words.index("--") if "--" in words else len(words)
    arguments.tasks = parser.parse_known_args(words[:end], arguments)[1] + words[end + 1 :]


def _watch(arguments: argparse.Namespace, options: Mapping[str, Any], children: "Children") -> None:
    """Returns only if the command line is wrong."""
    from packrat_tasks.preview.state import PreviewState
    from packrat_tasks.watch.companion import stop_with
    from packrat_tasks.watch.exec_command import ExecCommand
    from packrat_tasks.watch.installation import Installation, RefusedImport
    from packrat_tasks.watch.loop import Loop
    from packrat_tasks.watch.results import Results
    from packrat_tasks.watch.runner import DoitRunner
    from packrat_tasks.watch.session import Session

    if arguments.stop_with is not None:
        stop_with(arguments.stop_with)
    installation, state = Installation(), PreviewState()
    doit = DoitRunner([*arguments.tasks, *profile_words(arguments)], options)
    session = Session(doit, Results(state), installation)
    command = ExecCommand(arguments.exec, children) if arguments.exec else None
    with suppress(RefusedImport), installation.guarding_imports(), ExitStack() as stack:
        if arguments.serve is not None or arguments.edit:
            from packrat_tasks.preview import serving

            number = DEFAULT_PORT if arguments.serve is None else arguments.serve
            server = serving(state, number, arguments.allow_origin, edit=arguments.edit)
            url = stack.enter_context(server)
            console.say(f"Preview at {url}")
        loop = stack.enter_context(closing(Loop(session, command, poll=arguments.poll)))
        if loop.start():
            console.say(loop.describe())
            loop.watch()
    installation.check()


class DoitCommand(Command):  # type: ignore[misc]
    """Not named `watch`, as doit would then refuse every `dodo.py` that has a `task_watch`."""

    name = "packrat-watch"
    doc_purpose = PURPOSE

    def parse_execute(self, arguments: Sequence[str]) -> int:
        # doit has removed every argument that holds `=`, as --exec's may, so start from argv.
        if self.name in sys.argv:
            arguments = sys.argv[sys.argv.index(self.name) + 1 :]
        return run(self._parser().parse_args(arguments), self.opt_vals)

    def help(self) -> str:
        return self._parser().format_help()

    def _parser(self) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(f"doit {self.name}", description=PURPOSE)
        add_arguments(parser)
        return parser
