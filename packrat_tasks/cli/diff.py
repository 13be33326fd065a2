"""`packrat diff`"""

import argparse
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from packrat_tasks.base import console
from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.cli.output import html_file, stdout_to_stderr
from packrat_tasks.tasks.load_for_commands import add_loading_arguments, load_configs

if TYPE_CHECKING:
    from packrat_tasks.diff.configs import Today
    from packrat_tasks.diff.records import Diff

PURPOSE = "list the sprites that differ between two git revisions; writes no outputs"

_TROUBLE = 2  # with `--exit-code`, where 1 means a change


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, add_form = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    purpose = "OLD [NEW], OLD..NEW or OLD...NEW (default: HEAD and the work tree)"
    add("revisions", nargs="*", metavar="REVISION", help=purpose)
    add_form("--json", action="store_true", help="print JSON")
    add_form("--markdown", action="store_true", help="print Markdown, for a pull request")
    add("--html", type=html_file, metavar="FILE", help="also write the pictures, as one file")
    add("--exit-code", action="store_true", help="exit with 1 for a change, and 2 for an error")
    add_loading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    try:
        has_changed = _show(arguments)
    except PackratError as error:
        console.complain(error.problems)
        return _TROUBLE if arguments.exit_code else 1
    return int(has_changed and arguments.exit_code)


def _show(arguments: argparse.Namespace) -> bool:
    from packrat_tasks.diff.markdown import as_markdown
    from packrat_tasks.diff.project import open_diff
    from packrat_tasks.diff.text import as_json, as_lines

    if extra := arguments.revisions[2:]:
        fail_on([Problem(extra[0], "is one revision too many", "Give at most OLD and NEW")])
    # This comes first, as loading the tasks changes the working folder.
    write_page = _page_writer(arguments.html) if arguments.html else None
    with_totals = bool(arguments.markdown or arguments.html)
    with open_diff(_today(arguments), arguments.revisions, with_totals=with_totals) as diff:
        if write_page:
            write_page(diff)
        if arguments.json:
            lines = as_json(diff).split("\n")
        else:
            lines = list(as_markdown(diff) if arguments.markdown else as_lines(diff))
        for line in lines:
            console.say(line)
    for note in diff.notes:
        console.remark(f"note: {note}", sys.stderr)
    fail_on(diff.problems)
    return bool(diff.sprites)


def _page_writer(path: str) -> Callable[["Diff"], None]:
    from packrat_tasks.cli.page_file import PageFile
    from packrat_tasks.diff.page import write_page

    page = PageFile(path, "diff")

    def write(diff: "Diff") -> None:
        with page.writing() as file:
            write_page(diff, file)

    return write


def _today(arguments: argparse.Namespace) -> "Today":
    """Two revisions can be compared even while the work tree's config is broken."""
    from packrat_tasks.diff.configs import Today

    given, was_off = os.path.realpath(arguments.file or "dodo.py"), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # which would put `__pycache__` in the work tree
    try:
        with stdout_to_stderr():
            sources, plans = zip(*load_configs(arguments), strict=True)
    except PackratError:
        words = arguments.revisions
        if not (os.path.exists(given) and (words[1:] or ".." in "".join(words))):
            raise
        return Today(given, arguments.profile or "")
    finally:
        sys.dont_write_bytecode = was_off
    first = sources[0]
    dodo = os.path.join(os.path.realpath(first.folder), first.project_name.partition(":")[0])
    return Today(dodo, first.profile, sources, plans)
