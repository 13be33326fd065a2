"""Incremental sprite atlases for doit. These names are the whole public interface."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Atlas", "Project", "atlas_tasks"]

if TYPE_CHECKING:
    from packrat_tasks.config.api import Atlas, Project
    from packrat_tasks.tasks import atlas_tasks
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that a helper process starts without doit."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "tasks" if name == "atlas_tasks" else "config.api"
        was_collecting = gc.isenabled()
        gc.disable()  # Importing makes no garbage, and looking for some would slow every run.
        try:
            return getattr(import_module(f"{__name__}.{module}"), name)
        finally:
            if was_collecting:
                gc.enable()

    def __dir__() -> list[str]:
        return __all__
