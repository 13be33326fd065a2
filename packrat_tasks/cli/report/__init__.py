"""`packrat report`

`collect` makes each atlas and `figures` measures it. `tables` formats the figures for people and
`document` for scripts, and `page` writes the HTML file.
"""

import argparse
from functools import partial

from packrat_tasks.base import console
from packrat_tasks.base.errors import fail_on
from packrat_tasks.cli.atlas_arguments import choose
from packrat_tasks.cli.output import html_file, stdout_to_stderr
from packrat_tasks.tasks.load_for_commands import add_loading_arguments, load_plans

PURPOSE = "show atlas sizes, the largest sprites and duplicated art; writes no outputs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("atlases", nargs="*", metavar="ATLAS", help="atlases or `each` tables (default: all)")
    add("--json", action="store_true", help="print JSON in place of the tables")
    add("--html", type=html_file, metavar="FILE", help="also write the preview, as one file")
    add_loading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from packrat_tasks.cli.report.collect import collect
    from packrat_tasks.cli.report.document import as_json
    from packrat_tasks.cli.report.page import ReportPage
    from packrat_tasks.cli.report.tables import as_lines, tables_of

    # This comes first, as loading the tasks changes the working folder.
    page = None if arguments.html is None else ReportPage(arguments.html)
    with stdout_to_stderr():
        jobs, problems = choose(load_plans(arguments), arguments.atlases)
        collect_with = partial(collect, jobs, problems)
        findings = page.write(collect_with) if page else collect_with(None)
    lines = as_json(findings).split("\n") if arguments.json else as_lines(tables_of(findings))
    for line in lines:
        console.say(line)
    fail_on(error.problem for error in findings.errors)
    return 0
