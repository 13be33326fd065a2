"""The `packrat` command. Baking itself is plain `doit`."""

import argparse
from collections.abc import Sequence

from packrat_tasks.watch import command as watch


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("packrat", description="Sprite atlases. To bake, run doit.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    watching = commands.add_parser("watch", help=watch.PURPOSE, description=watch.PURPOSE)
    watch.add_arguments(watching)
    watching.set_defaults(run=watch.watch)

    parsed = parser.parse_args(arguments)
    status: int = parsed.run(parsed)
    return status
