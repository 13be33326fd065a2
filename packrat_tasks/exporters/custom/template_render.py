"""Rendering a template, and turning any error in it into a one-line problem."""

import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from jinja2 import TemplateError, TemplateSyntaxError, UndefinedError
from jinja2.exceptions import SecurityError

from packrat_tasks.base.errors import CauseError, PackratError, Problem
from packrat_tasks.exporters.base import Input
from packrat_tasks.exporters.custom.public_atlas import as_output
from packrat_tasks.exporters.custom.template_filters import filters
from packrat_tasks.exporters.custom.template_sandbox import Sandbox
from packrat_tasks.model.art import Frame


class Renderer:
    """Raises PackratError for whatever goes wrong in the template."""

    def __init__(self, template: Input, frames: Sequence[Frame]) -> None:
        self._path = template.name
        self._sandbox = Sandbox(filters(frames))
        with self._as_problem():
            self._template = self._sandbox.load(template.text)

    def render(self, **values: object) -> str:
        with self._as_problem():
            return as_output(self._template.render(values))

    @contextmanager
    def _as_problem(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            line = _line(error)
            cause, fix = _explained(error)
            where = f"{self._path}:{line}" if line else self._path
            raise PackratError([Problem(where, cause.rstrip("."), fix)]) from None


def _line(error: Exception) -> int | None:
    if isinstance(error, TemplateSyntaxError):
        return error.lineno
    places = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in places if frame.f_code.co_filename == "<template>"]
    return lines[-1] if lines else None


def _explained(error: Exception) -> tuple[str, str]:
    """A cause and a fix."""
    if isinstance(error, CauseError):
        return error.cause, error.fix
    if isinstance(error, RecursionError):
        return "it nests or calls itself too deeply", "Give the macro or loop an end"
    if isinstance(error, MemoryError):
        return "it needs more memory than there is", "Look for a very large width or count"
    if isinstance(error, SecurityError):
        return str(error), "Use only the documented fields"
    if isinstance(error, UndefinedError):
        cause = re.sub(r"packrat_tasks\.plugin\.", "", str(error))
        if cause.startswith("'page' is"):
            return cause, 'Loop over `atlas.pages`, or set per = "page"'
        if cause.startswith(("'None' has", "None has")):
            return cause, "Test the value with `{% if %}` first"
        return cause, "Correct the name: all values are reached from `atlas` or `page`"
    if isinstance(error, TemplateError):
        return error.message or "it is not valid Jinja2", "Correct the template"
    return f"{type(error).__name__}: {error}", "Correct the template"
