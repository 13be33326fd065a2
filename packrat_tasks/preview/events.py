"""Server-sent events: the whole board first, and from then on what differs.

Each stream compares the snapshot that it last told of with the newest. So there is no history to
keep or to replay, and a client that was slow or away still ends up with the current state.
"""

import json
import threading
from collections.abc import Callable, Iterator
from typing import Any

from packrat_tasks.model.atlas import AtlasStats, Output
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.paths import plain_path
from packrat_tasks.preview.state import Baked, Fault, PreviewState, Snapshot

VERSION = 1

_RETRY_MILLISECONDS = 500
_QUIET_SECONDS = 60  # Only a write finds out that a client has vanished without hanging up.
_MOST_EDITS = 50

Json = dict[str, Any]

Notice = Callable[[str, Baked, Baked | None], Json | None]
"""What to say of an atlas, given its name, its state and the state last told. None for nothing."""


def stream(board: PreviewState, notice: Notice, left: threading.Event) -> Iterator[bytes]:
    """The text of a stream, until its client has left. Blocks between its parts."""
    told = board.snapshot
    atlases = [notice(name, baked, None) for name, baked in told.atlases.items()]
    state = {"version": VERSION, "atlases": atlases, **_status(told)}
    yield f"retry: {_RETRY_MILLISECONDS}\n\n".encode() + _event("state", state)
    while not left.is_set():
        now = board.wait(told, _QUIET_SECONDS, left)
        yield b": idle\n\n" if now is told else b"".join(_differences(told, now, notice))
        told = now


def for_games(name: str, baked: Baked, before: Baked | None) -> Json | None:
    """The public notice. A bake that changed no file is no news to a game."""
    earlier = before.files if before else {}
    if baked.files == earlier:
        return None
    return {
        "name": name,
        "revision": baked.files[baked.job.recipe.name + MANIFEST],
        "files": dict(baked.files),
        "names": {plain_path(Output(p, 0, content)): p for p, content in baked.files.items()},
        "changed": [path for path, content in baked.files.items() if earlier.get(path) != content],
    }


def for_the_page(name: str, baked: Baked, before: Baked | None) -> Json | None:
    """The private notice, which tells of every bake."""
    if baked == before:
        return None
    edits = {" ".join(edit) for edit in baked.edits}
    return {
        "name": name,
        **stats_fields(baked.stats),
        "outcome": baked.outcome,
        "edits": [edit._asdict() for edit in baked.edits[:_MOST_EDITS]],
        "editCount": len(baked.edits),
        "otherReasons": [r for r in baked.reasons if r not in edits and not r.startswith("and ")],
        "seconds": baked.seconds,
        "finished": baked.finished,
    }


def stats_fields(stats: AtlasStats) -> Json:
    return {"pageSizes": stats.page_sizes, "occupancy": stats.occupancy}


def fault_fields(fault: Fault) -> Json:
    problem = fault.problem
    return {"atlas": fault.atlas, "file": problem.file, "cause": problem.cause, "mend": problem.fix}


def _differences(told: Snapshot, now: Snapshot, notice: Notice) -> Iterator[bytes]:
    for name in told.atlases:
        if name not in now.atlases:
            yield _event("removed", {"name": name})
    for name, baked in now.atlases.items():
        before = told.atlases.get(name)
        if baked is not before and (news := notice(name, baked, before)):
            yield _event("atlas", news)
    if (status := _status(now)) != _status(told):
        yield _event("status", status)


def _status(snapshot: Snapshot) -> Json:
    return {
        "building": snapshot.building,
        "errors": [fault_fields(fault) for fault in snapshot.errors],
        "warnings": [fault_fields(fault) for fault in snapshot.warnings],
    }


def _event(kind: str, data: Json) -> bytes:
    """JSON escapes every line break, so no name can end the event early."""
    return f"event: {kind}\ndata: {json.dumps(data)}\n\n".encode()
