"""Server-sent events: the whole state first, and then each change.

Each stream compares the snapshot that it last sent with the newest. So there is no history to keep
or replay, and a client that was slow or disconnected still ends up with the current state.
"""

import json
import threading
from collections.abc import Callable, Iterator
from typing import Any

from packrat_tasks.model.atlas import AtlasStats, Output, scale_label
from packrat_tasks.outputs.manifest import MANIFEST
from packrat_tasks.outputs.paths import plain_path
from packrat_tasks.preview.state import AtlasProblem, AtlasState, PreviewState, Snapshot

VERSION = 1

_RETRY_MILLISECONDS = 500
_KEEP_ALIVE_SECONDS = 60  # Only a write detects a client that vanished without closing.
_MOST_EDITS = 50

Json = dict[str, Any]

Formatter = Callable[[str, AtlasState, AtlasState | None], Json | None]
"""Makes an atlas's event from its name, its state and the state last sent. None sends nothing."""


def stream(
    state: PreviewState, format_atlas: Formatter, disconnected: threading.Event
) -> Iterator[bytes]:
    """Yield the stream's text until the client disconnects. Blocks between events."""
    sent = state.snapshot
    atlases = [format_atlas(name, baked, None) for name, baked in sent.atlases.items()]
    initial = {"version": VERSION, "atlases": atlases, **_status(sent)}
    yield f"retry: {_RETRY_MILLISECONDS}\n\n".encode() + _event("state", initial)
    while not disconnected.is_set():
        now = state.wait(sent, _KEEP_ALIVE_SECONDS, disconnected)
        yield b": idle\n\n" if now is sent else b"".join(_differences(sent, now, format_atlas))
        sent = now


def public_event(name: str, baked: AtlasState, before: AtlasState | None) -> Json | None:
    """The event for games, which get none for a bake that changed no file."""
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


def page_event(name: str, baked: AtlasState, before: AtlasState | None) -> Json | None:
    """The event for the preview page, which gets one for every bake."""
    if baked == before:
        return None
    edits = {" ".join(edit) for edit in baked.edits}
    scales = [variant.scale for variant in baked.job.recipe.variants]
    return {
        "name": name,
        **stats_fields(baked.stats),
        "scaleLabel": scale_label(scales[0], scales),
        "outcome": baked.outcome,
        "edits": [edit._asdict() for edit in baked.edits[:_MOST_EDITS]],
        "editCount": len(baked.edits),
        "otherReasons": [r for r in baked.reasons if r not in edits and not r.startswith("and ")],
        "seconds": baked.seconds,
        "finished": baked.finished,
    }


def stats_fields(stats: AtlasStats) -> Json:
    return {"pageSizes": stats.page_sizes, "occupancy": stats.occupancy}


def problem_fields(item: AtlasProblem) -> Json:
    problem = item.problem
    return {"atlas": item.atlas, "file": problem.file, "cause": problem.cause, "mend": problem.fix}


def _differences(sent: Snapshot, now: Snapshot, format_atlas: Formatter) -> Iterator[bytes]:
    for name in sent.atlases:
        if name not in now.atlases:
            yield _event("removed", {"name": name})
    for name, baked in now.atlases.items():
        before = sent.atlases.get(name)
        if baked is not before and (event := format_atlas(name, baked, before)):
            yield _event("atlas", event)
    if (status := _status(now)) != _status(sent):
        yield _event("status", status)


def _status(snapshot: Snapshot) -> Json:
    return {
        "building": snapshot.building,
        "errors": [problem_fields(item) for item in snapshot.errors],
        "warnings": [problem_fields(item) for item in snapshot.warnings],
    }


def _event(kind: str, data: Json) -> bytes:
    """JSON escapes every line break, so no name can end the event early."""
    return f"event: {kind}\ndata: {json.dumps(data)}\n\n".encode()
