"""Ending a process that works for another, once that one has gone."""

import os
import time
from threading import Thread

_POLL_SECONDS = 0.2


def end_with(caller: int) -> None:
    """Exit if the caller is killed. Windows does not show that, so there the call is finished."""

    def watch() -> None:
        while os.getppid() == caller:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
