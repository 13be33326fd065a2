"""The live preview and hot reload: a small HTTP server that shows the board to browsers.

`listener` accepts connections, `access` says who may read, and `routes` answers. `page/` is the
preview itself, `standalone/` makes one file of it, and `client.js` is for games.
docs/hot-reload.md has what is public.
"""

from collections.abc import Iterator, Sequence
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
def serving(board: PreviewState, port: int, origins: Sequence[str]) -> Iterator[str]:
    """Serve the board on loopback from daemon threads, and give the address. Port 0 is any port.

    Pages from this machine may read it, and so may those from `origins`, where `*` is everyone.
    """
    handler = partial(Handler, board, Access(origins), Descriptions())
    try:
        listener = Listener(port, handler)
    except OSError as error:
        cause = f"the preview cannot listen here ({error.strerror})"
        fix = "Give --serve another port, or 0 for any free one"
        raise PackratError([Problem(f"{HOST}:{port}", cause, fix)]) from error
    with listener.listening():
        yield f"http://{HOST}:{listener.server_address[1]}/"
