"""Reading the templates that formats name.

They are read with the config, so the text that is rendered is the very text that was hashed. One
that cannot be read fails only the atlases that use it, so their scan reports it.
"""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache, partial

from packrat_tasks.base.errors import Problem
from packrat_tasks.base.names import joined
from packrat_tasks.base.text import BadTextError, read_text
from packrat_tasks.cache.keys import digest, toolchain
from packrat_tasks.config.values import expand_home
from packrat_tasks.exporters import inputs
from packrat_tasks.exporters.base import Input
from packrat_tasks.model.limits import MAX_TEMPLATE_BYTES
from packrat_tasks.model.settings import FormatChoice, Job, Recipe

_JINJA_EXTENSIONS = (".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".template", ".in")


def suffix_of(path: str) -> str:
    """The ending that a template's name promises: `.lua` for `sprites.lua.j2`."""
    stem, extension = posixpath.splitext(path)
    return posixpath.splitext(stem)[1] if extension.lower() in _JINJA_EXTENSIONS else extension


def read_templates(root: str, recipes: Sequence[Recipe]) -> Iterator[Recipe]:
    read = cache(partial(_read, root))

    def with_text(choice: FormatChoice) -> FormatChoice:
        if choice.name != "template":
            return choice
        return choice._replace(options=choice.options | {"file": read(choice.options["file"])})

    for recipe in recipes:
        formats = tuple(map(with_text, recipe.settings.formats))
        yield recipe._replace(settings=recipe.settings._replace(formats=formats))


def overtaken(job: Job) -> Iterator[Problem]:
    """Templates that an `after` task may have rewritten: baking would be one run behind."""
    for item in inputs(job.recipe.settings):
        if item.kind == "template" and _read(job.workspace.root, item.name) != item:
            cause = "this template changed after the config was read"
            yield Problem(item.name, cause, "Run doit again")


def _read(root: str, written: str) -> Input:
    path = posixpath.normpath(expand_home(written))
    try:
        text = read_text(joined(root, path), MAX_TEMPLATE_BYTES)
        return Input("template", path, digest((toolchain(("jinja2",)) + text).encode()), text)
    except FileNotFoundError:
        fix = "Create it, or correct `file`, which is relative to the config's folder"
        problem = Problem(path, "there is no such template", fix)
    except BadTextError as error:
        problem = error.problem(path)
    return Input("template", path, "", problem=problem)
