"""`packrat cache`"""

import argparse
from collections import Counter

from packrat_tasks.base import console
from packrat_tasks.base.errors import fail_on
from packrat_tasks.base.text import size_text
from packrat_tasks.cache.prune import prune, shares, verify
from packrat_tasks.cache.store import Cache
from packrat_tasks.config.values import Bytes, WrongValueError
from packrat_tasks.tasks.load_for_commands import add_loading_arguments, load_plans

PURPOSE = "inspect, shrink or verify the local cache"

_ACTIONS = {
    "info": "show the cache's location, size and contents",
    "prune": "remove the least recently used entries",
    "verify": "remove damaged entries; fail if there were any",
}
_LABELS = {
    "blob": "bands and descriptors",
    "picture": "composited frames",
    "read": "source metadata",
    "outline": "layouts",
    "layout": "layouts",
    "arrangement": "layouts",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", dest="action", required=True)
    for name, purpose in _ACTIONS.items():
        add_loading_arguments(actions.add_parser(name, help=purpose, description=purpose))
    purpose = "the size to shrink it to, such as 200MB (default: cache_size)"
    actions.choices["prune"].add_argument("--size", type=_size, help=purpose)


def run(arguments: argparse.Namespace) -> int:
    by_cache = {plan.workspace.cache: plan.workspace for plan in load_plans(arguments)}
    intact = True
    for workspace in by_cache.values():
        with Cache(workspace) as cache:
            before, limit = cache.database.size, size_text(workspace.cache_size)
            console.say(f"{workspace.shown(workspace.cache)}: {size_text(before)} of {limit}")
            if arguments.action == "info":
                _show_usage(cache)
            elif arguments.action == "prune":
                prune(cache, workspace.cache_size if arguments.size is None else arguments.size)
                console.say(f"  freed {size_text(before - cache.database.size)}")
            else:
                intact &= _verify(cache)
            fail_on(filter(None, [cache.problem]))
    return 0 if intact else 1


def _size(text: str) -> int:
    kind = Bytes(least=0)
    try:
        return kind.read(text)
    except WrongValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not {kind.expected}") from None


def _show_usage(cache: Cache) -> None:
    entries, sizes = Counter[str](), Counter[str]()
    for share in shares(cache):
        label = _LABELS.get(share.kind, "records")
        entries[label] += share.entries
        sizes[label] += share.size
    for label, size in sizes.most_common():
        console.say(f"  {label:22}{entries[label]:>9,} entries {size_text(size):>11}")


def _verify(cache: Cache) -> bool:
    intact, damaged = verify(cache)
    if damaged is None:
        console.say("  it was damaged beyond repair, and is now empty")
    else:
        console.say(f"  {intact:,} intact entries; {damaged:,} damaged entries removed")
    return damaged == 0
