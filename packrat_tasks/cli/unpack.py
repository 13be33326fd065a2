"""`packrat unpack`"""

import argparse
from pathlib import Path

from packrat_tasks.base import console

PURPOSE = "cut an atlas from any tool back into loose PNG sprites; overwrite nothing"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    formats = "JSON Array or Hash, Aseprite, libGDX, Starling, cocos2d, Defold or Unity"
    parser.add_argument("descriptor", type=Path, metavar="DESCRIPTOR", help=formats)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the sprites go")
    text = "the page, in place of the one that the descriptor names"
    parser.add_argument("--image", type=Path, metavar="FILE", help=text)
    text = "Phaser's animations, if they are not in NAME.anims.json beside the descriptor"
    parser.add_argument("--animations", type=Path, metavar="FILE", help=text)
    alpha = parser.add_mutually_exclusive_group()
    text = "the pages have premultiplied alpha, whatever the descriptor says"
    alpha.add_argument("--premultiplied", action="store_true", default=None, help=text)
    text = "the pages have straight alpha, even if they look premultiplied"
    alpha.add_argument(
        "--straight", action="store_false", default=None, dest="premultiplied", help=text
    )
    text = "cut the regions of an .atlas even where they overlap"
    parser.add_argument("--rectangles", action="store_true", help=text)


def run(arguments: argparse.Namespace) -> int:
    from packrat_tasks.unpack import unpack

    done = unpack(
        arguments.descriptor,
        arguments.folder,
        image=arguments.image,
        premultiplied=arguments.premultiplied,
        rectangles=arguments.rectangles,
        anims=arguments.animations,
    )
    console.warn(done.warnings)
    sprites = "1 sprite" if done.sprites == 1 else f"{done.sprites:,} sprites"
    console.say(f"Unpacked {sprites} into {arguments.folder}.")
    if done.rules:
        console.say(f"To keep pivots, meshes and animations, copy {done.rules} into packrat.toml.")
    if done.rename:
        console.say("To keep the extensions in frames' names, set:")
        console.say("    keep_extension = true")
        console.say(f"    rename = {done.rename}")
    elif done.had_extensions:
        console.say("To keep the `.png` in frames' names, set keep_extension = true.")
    if done.had_indexes:
        console.say('To keep the regions\' indexes, use those rules or set numbered = "suffix".')
    return 0
