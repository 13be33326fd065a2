"""`packrat init`"""

import argparse

PURPOSE = "find the art in this folder, and write packrat.toml and dodo.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        metavar="NAME",
        help="phaser, pixi, css, typescript, exojs, godot, godot3, love, raylib, libgdx, starling, "
        "cocos2d, pygame, arcade or pyglet (default: detected from the project's files)",
    )
    parser.add_argument(
        "--schema",
        action="store_true",
        help="also write packrat.schema.json, for completion in editors",
    )


def run(arguments: argparse.Namespace) -> int:
    from packrat_tasks.cli.init.setup import set_up

    set_up(arguments.engine, schema=arguments.schema)
    return 0
