"""Where a task creator's config comes from."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from doit.exceptions import InvalidDodoFile

from packrat_tasks.bake.plan import Plan, make_plan
from packrat_tasks.base.console import error_lines
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.config import load_file, load_project
from packrat_tasks.config.api import Project, StrPath


class ConfigSource(NamedTuple):
    config: StrPath | Project
    folder: str  # of dodo.py
    project_name: str
    profile: str  # as the command line gives it

    @property
    def file(self) -> str | None:
        return None if isinstance(self.config, Project) else os.path.join(self.folder, self.config)

    def plan(self) -> Plan:
        """Read the config again. Raises ConfigError."""
        try:
            if isinstance(self.config, Project):
                return make_plan(
                    *load_project(self.config, self.folder, self.project_name, self.profile)
                )
            return make_plan(*load_file(self.config, self.folder, self.profile))
        except PackratError as error:
            raise ConfigError(self, error.problems) from None


class ConfigError(InvalidDodoFile):  # type: ignore[misc]
    """doit shows this kind of error without a traceback."""

    def __init__(self, source: ConfigSource, problems: Sequence[Problem]) -> None:
        super().__init__(f"Packrat cannot use its config\n{error_lines(problems)}")
        self.source, self.problems = source, problems
