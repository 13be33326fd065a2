"""`packrat init`"""

import argparse

PURPOSE = "find the art in this folder, and write packrat.toml and dodo.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    told = (
        "phaser, pixi, css, typescript, exojs, godot, love, raylib, libgdx, starling or cocos2d "
        "(default: the one that the project's files show)"
    )
    parser.add_argument("--engine", metavar="NAME", help=told)
    told = "also write packrat.schema.json, for completion in editors"
    parser.add_argument("--schema", action="store_true", help=told)


def run(arguments: argparse.Namespace) -> int:
    from packrat_tasks.cli.init.setup import set_up

    set_up(arguments.engine, schema=arguments.schema)
    return 0
