"""Which atlases a config has at this moment."""

from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, fail_on
from packrat_tasks.config.atlas_names import name_problems
from packrat_tasks.model.settings import Job, Recipe, Workspace
from packrat_tasks.sources.find.discovery import Family, expand_each


class Plan(NamedTuple):
    workspace: Workspace
    singles: list[Recipe]
    families: list[Family]

    @property
    def atlases(self) -> list[Recipe]:
        return self.singles + [member for family in self.families for member in family.members]

    def refreshed(self) -> "Plan":
        """The plan once the `after` tasks have run, and perhaps made or removed folders."""
        families = [
            expand_each(Job(self.workspace, family.recipe)) if family.recipe.after else family
            for family in self.families
        ]
        return _checked(self._replace(families=families))


def make_plan(workspace: Workspace, recipes: Sequence[Recipe]) -> Plan:
    """Raises PackratError for names that cannot be used."""
    singles = [recipe for recipe in recipes if not recipe.each]
    families = [expand_each(Job(workspace, recipe)) for recipe in recipes if recipe.each]
    try:
        return _checked(Plan(workspace, singles, families))
    except PackratError:
        # The names at fault may be generated. Let their generator run, and judge them afterwards.
        families = [f._replace(members=[]) if f.recipe.after else f for f in families]
        return _checked(Plan(workspace, singles, families))


def _checked(plan: Plan) -> Plan:
    tables = [family.recipe for family in plan.families]
    fail_on(name_problems(plan.workspace.config, tables + plan.atlases))
    return plan
