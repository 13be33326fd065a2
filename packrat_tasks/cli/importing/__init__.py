"""`packrat import`"""

import argparse

PURPOSE = "move over from TexturePacker or AssetPack, and compare a trial bake with the old atlases"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = ".tps files, or an AssetPack folder (default with --replace: those imported before)"
    parser.add_argument("projects", nargs="*", metavar="FILE.tps|FOLDER", help=text)
    text = "move the old outputs to rescued/ in the cache, and bake in their place"
    parser.add_argument("--replace", action="store_true", help=text)
    text = "replace them even if the differences could break the game"
    parser.add_argument("--force", action="store_true", help=text)
    parser.set_defaults(usage_error=parser.error)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.replace and (arguments.force or not arguments.projects):
        arguments.usage_error(
            "--force needs --replace" if arguments.force else "name a .tps file or a folder"
        )
    from packrat_tasks.cli.importing.steps import import_projects

    import_projects(arguments.projects, replaces=arguments.replace, is_forced=arguments.force)
    return 0
