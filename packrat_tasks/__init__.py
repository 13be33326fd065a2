"""Incremental sprite atlases for doit. These names are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from packrat_tasks.base.memory import exit_quickly, without_collecting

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
        exit_quickly()
        with without_collecting():
            return getattr(import_module(f"{__name__}.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
