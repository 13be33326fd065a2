"""Which atlases a config has at this moment."""

from collections.abc import Sequence
from typing import NamedTuple

from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.config.atlas_names import name_problems
from packrat_tasks.config.only_in import with_their_rules
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.settings import BUNDLES_FILE, Job, Recipe, Workspace
from packrat_tasks.sources.find.discovery import EachTable, expand_each


class Plan(NamedTuple):
    workspace: Workspace
    singles: list[Recipe]
    each_tables: list[EachTable]

    @property
    def atlases(self) -> list[Recipe]:
        return self.singles + [member for table in self.each_tables for member in table.members]

    @property
    def each_recipes(self) -> list[Recipe]:
        """Those of the `each` tables themselves, and not of their atlases."""
        return [table.recipe for table in self.each_tables]

    def refreshed(self) -> "Plan":
        """The plan once the `after` tasks have run, and perhaps made or removed folders."""
        each_tables = [
            expand_each(Job(self.workspace, table.recipe)) if table.recipe.after else table
            for table in self.each_tables
        ]
        return _checked(self._replace(each_tables=each_tables))


def make_plan(workspace: Workspace, recipes: Sequence[Recipe]) -> Plan:
    """Raises PackratError for names that cannot be used."""
    recipes = with_their_rules(workspace.config, recipes)
    singles = [recipe for recipe in recipes if not recipe.each]
    each_tables = [expand_each(Job(workspace, recipe)) for recipe in recipes if recipe.each]
    try:
        return _checked(Plan(workspace, singles, each_tables))
    except PackratError:
        # The names at fault may be generated. Let their generator run, and judge them afterwards.
        each_tables = [f._replace(members=[]) if f.recipe.after else f for f in each_tables]
        return _checked(Plan(workspace, singles, each_tables))


def _checked(plan: Plan) -> Plan:
    tables = plan.each_recipes
    fail_on(name_problems(plan.workspace.config, tables + plan.atlases))
    for recipe in plan.atlases if plan.workspace.bundles else ():
        if output_paths(recipe).role_of(BUNDLES_FILE):
            cause = f"`bundles` and the atlas `{recipe.name}` would both write {BUNDLES_FILE}"
            fix = "Give the atlas another name or `descriptor_name`"
            fail_on([Problem(plan.workspace.config, cause, fix)])
    return plan
