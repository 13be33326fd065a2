"""`packrat bake`"""

import argparse
import os

from packrat_tasks.tasks.load_for_commands import add_loading_arguments, dodo_options, profile_words
from packrat_tasks.tasks.run_for_bake import run_atlas_tasks

PURPOSE = "bake the atlases, as doit does, and run no task that they do not need"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    purpose = "atlases or `each` tables (default: all)"
    parser.add_argument("atlases", nargs="*", metavar="ATLAS", help=purpose)
    purpose = "fail unless `output` lies in this folder, which a bundler ships"
    parser.add_argument("--public", metavar="FOLDER", help=purpose)
    add_loading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    variables = [*arguments.variables, *profile_words(arguments)]
    public = arguments.public and os.path.realpath(arguments.public)
    return run_atlas_tasks(arguments.atlases, variables, dodo_options(arguments), public)
