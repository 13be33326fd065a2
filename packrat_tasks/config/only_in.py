"""Keeping a rule to the atlases that its `only_in` names."""

from collections.abc import Mapping, Sequence

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.config.tables import nearest
from packrat_tasks.model.settings import Recipe


def with_their_rules(config: str, recipes: Sequence[Recipe]) -> list[Recipe]:
    """An `each` table keeps the names that only its own atlases can have. Raises PackratError."""
    tables = {recipe.name: recipe for recipe in recipes}
    return [
        _narrowed(config, r, tables) if any(rule.only_in for rule in r.settings.sprite) else r
        for r in recipes
    ]


def _narrowed(config: str, recipe: Recipe, tables: Mapping[str, Recipe]) -> Recipe:
    rules = []
    for rule in recipe.settings.sprite:
        owners = {name: _table_of(name, tables) for name in rule.only_in}
        users = [recipe.name] if rule.where == f"atlas.{recipe.name}.sprite" else tables
        for name in (name for name, owner in owners.items() if owner not in users):
            known = [f"{user}/NAME" if tables[user].each else user for user in users]
            cause = f"`only_in` in `{rule.where}` has `{name}`, which is no atlas of that table"
            raise PackratError([Problem(config, cause, nearest(name, known))])
        own = tuple(name for name, owner in owners.items() if owner == recipe.name)
        if own or not owners:
            rules.append(rule._replace(only_in=own))
    return recipe._replace(settings=recipe.settings._replace(sprite=tuple(rules)))


def _table_of(atlas: str, tables: Mapping[str, Recipe]) -> str | None:
    if atlas in tables:
        return None if tables[atlas].each else atlas
    above = (name for name in tables if tables[name].each and atlas.startswith(f"{name}/"))
    return max(above, key=len, default=None)
