"""The live preview and hot reload: a small HTTP server that shows the watcher's state.

`listener` accepts connections, `access` says who may read, and `routes` answers. `page/` is the
preview itself, `standalone/` makes one file of it, and `client.js` is for games. `vite.js` and the
`swap_` modules are the browser's half of the Vite plugin. `editing/` is what `--edit` adds.
docs/hot-reload.md describes the public routes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.preview.access import Access
from packrat_tasks.preview.descriptions import Descriptions
from packrat_tasks.preview.listener import HOST, Listener
from packrat_tasks.preview.routes import Handler
from packrat_tasks.preview.state import PreviewState

__all__ = ["serving"]


@contextmanager
def serving(
    state: PreviewState, port: int, origins: Sequence[str], *, edit: bool = False
) -> Iterator[str]:
    """Serve on loopback from daemon threads, and yield the URL. Port 0 means any free port.

    Pages from this machine may read it, and so may those from `origins`, where `*` is everyone.
    """
    kind: Callable[..., Handler] = Handler
    if edit:
        from packrat_tasks.preview.editing.editor import Editor
        from packrat_tasks.preview.editing.routes import EditingHandler

        kind = partial(EditingHandler, Editor(state))
    handler = partial(kind, state, Access(origins), Descriptions())
    try:
        listener = Listener(port, handler)
    except OSError as error:
        cause = f"the preview cannot listen here ({error.strerror})"
        fix = "Give --serve another port, or 0 for any free one"
        raise PackratError([Problem(f"{HOST}:{port}", cause, fix)]) from error
    with listener.listening():
        yield f"http://{HOST}:{listener.server_address[1]}/"
