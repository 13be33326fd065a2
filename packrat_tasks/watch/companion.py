"""Stopping with another process, which cannot stop the watcher itself if it is killed."""

import signal
import threading
import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_CHECKS = 0.5


def stop_with(process_id: int) -> None:
    threading.Thread(target=_stop_after, args=[process_id], daemon=True).start()


def _stop_after(process_id: int) -> None:
    with suppress(psutil.NoSuchProcess, ValueError):
        process = psutil.Process(process_id)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    signal.raise_signal(signal.SIGTERM)
