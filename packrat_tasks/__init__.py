"""Incremental sprite atlases for doit. These names are the whole public interface."""

from packrat_tasks.config.api import Atlas, Project
from packrat_tasks.tasks import atlas_tasks

__all__ = ["Atlas", "Project", "atlas_tasks"]
