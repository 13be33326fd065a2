"""Which atlases a config has at this moment."""

from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.config.atlas_names import name_problems
from packrat_tasks.errors import Problem, fail_on
from packrat_tasks.model import Job, Recipe, Workspace
from packrat_tasks.sources.discovery import expand_each


class Family(NamedTuple):
    """An `each` table and the atlases that it matches."""

    recipe: Recipe
    members: list[Recipe]
    problems: list[Problem]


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
            _family(self.workspace, family.recipe) if family.recipe.after else family
            for family in self.families
        ]
        return _checked(self._replace(families=families))


def make_plan(workspace: Workspace, recipes: Sequence[Recipe]) -> Plan:
    """Raises PackratError for names that cannot be used."""
    singles = [recipe for recipe in recipes if not recipe.each]
    families = [_family(workspace, recipe) for recipe in recipes if recipe.each]
    return _checked(Plan(workspace, singles, families))


def _family(workspace: Workspace, recipe: Recipe) -> Family:
    return Family(recipe, *expand_each(Job(workspace, recipe)))


def _checked(plan: Plan) -> Plan:
    tables = [family.recipe for family in plan.families]
    fail_on(name_problems(plan.workspace.config, tables + plan.atlases))
    return plan
