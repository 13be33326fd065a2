"""From `packrat.toml` or a `Project` to a workspace and validated recipes."""

import os

from packrat_tasks.config.api import Project, StrPath, as_tables
from packrat_tasks.config.toml_file import read_toml
from packrat_tasks.config.validation import validate
from packrat_tasks.model.settings import Recipe, Workspace


def load_file(path: StrPath, folder: str, profile: str = "") -> tuple[Workspace, list[Recipe]]:
    """Load a TOML config, whose path counts from the folder of `dodo.py`."""
    full_path = os.path.normpath(os.path.join(folder, path))
    try:
        name = os.path.relpath(full_path, folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        name = os.path.basename(full_path)
    return validate(name, os.path.dirname(full_path), read_toml(full_path, name), profile)


def load_project(
    project: Project, folder: str, name: str, profile: str = ""
) -> tuple[Workspace, list[Recipe]]:
    return validate(name, folder, as_tables(project, name), profile)
