"""`packrat cache`"""

import argparse

from packrat_tasks import console
from packrat_tasks.config.kinds import Bytes, WrongValueError
from packrat_tasks.errors import fail_on
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.upkeep import prune, shares, verify
from packrat_tasks.tasks.loading import add_dodo_arguments, load_plans
from packrat_tasks.text import size_text

PURPOSE = "look into the local cache, shrink it or check it"

_KINDS = {
    "blob": "bands and descriptors",
    "picture": "composited frames",
    "read": "facts about sources",
    "layout": "layouts",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", dest="action", required=True)
    add_dodo_arguments(actions.add_parser("info", help="show its place, size and contents"))
    pruning = actions.add_parser("prune", help="drop what was used least recently")
    told = "the most to leave, such as 200MB (default: cache_size)"
    pruning.add_argument("--size", type=size, help=told)
    add_dodo_arguments(pruning)
    add_dodo_arguments(actions.add_parser("verify", help="drop damaged entries; fail if any were"))


def size(text: str) -> int:
    try:
        return Bytes(0).read(text)
    except WrongValueError:
        raise ValueError(text) from None


def run(arguments: argparse.Namespace) -> int:
    sound = True
    for workspace in {p.workspace.cache: p.workspace for p in load_plans(arguments)}.values():
        with Cache(workspace) as cache:
            before, limit = cache.database.size, size_text(workspace.cache_size)
            console.say(f"{workspace.shown(workspace.cache)}: {size_text(before)} of {limit}")
            if arguments.action == "info":
                _show_shares(cache)
            elif arguments.action == "prune":
                prune(cache, workspace.cache_size if arguments.size is None else arguments.size)
                console.say(f"  freed {size_text(before - cache.database.size)}")
            else:
                sound &= _verify(cache)
            fail_on(filter(None, [cache.trouble]))
    return 0 if sound else 1


def _show_shares(cache: Cache) -> None:
    totals: dict[str, list[int]] = {}
    for kind, entries, stored in shares(cache):
        total = totals.setdefault(_KINDS.get(kind, "records"), [0, 0])
        total[:] = total[0] + entries, total[1] + stored
    for label, (entries, stored) in totals.items():
        console.say(f"  {label:22}{entries:>9,} entries {size_text(stored):>11}")


def _verify(cache: Cache) -> bool:
    sound, damaged = verify(cache)
    if damaged is None:
        console.say("  it was damaged beyond repair, and is now empty")
    else:
        console.say(f"  {sound:,} sound entries; {damaged:,} damaged ones dropped")
    return damaged == 0
