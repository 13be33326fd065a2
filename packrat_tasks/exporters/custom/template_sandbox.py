"""Jinja's sandbox, set up so that a template gives the same text on every run.

The sandbox keeps a template away from files and from Python's internals. This module also hides
the values whose text differs between runs: functions and generators print their address, and the
views of a dict can be turned into sets, which have no fixed order.
"""

from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from functools import wraps
from typing import Any, NoReturn

from jinja2 import FunctionLoader, StrictUndefined, Template, Undefined, nodes, pass_eval_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from packrat_tasks.base.errors import CauseError

_LAZY = (Iterator, KeysView, ValuesView, ItemsView)


class Sandbox(SandboxedEnvironment):
    def __init__(self, filters: Mapping[str, Callable[..., object]]) -> None:
        super().__init__(
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            undefined=StrictUndefined,
            optimized=False,  # An error in a constant would have no line number.
            finalize=_as_text,
            loader=FunctionLoader(_refuse_other_file),
        )
        self.globals = {key: _hide(self.globals[key]) for key in ("range", "dict", "namespace")}
        del self.filters["random"], self.filters["pprint"]
        self.filters = {name: _eager(f) for name, f in {**self.filters, **filters}.items()}

    def load(self, text: str) -> Template:
        """Compile a template. Each use of `identifier` gets a number, to track its own names."""
        tree = self.parse(text)
        for number, node in enumerate(list(tree.find_all(nodes.Filter)), 1):
            if node.name == "identifier":
                use: Any = nodes.Keyword("_use", nodes.Const(number))
                node.kwargs.append(use)
        return self.from_string(tree)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return _hide(super().getattr(obj, attribute))

    def getitem(self, obj: Any, argument: Any) -> Any:
        return _hide(super().getitem(obj, argument))

    def call(self, context: Context, obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        function = obj._function if isinstance(obj, _Function) else obj
        return _hide(_list_if_lazy(super().call(context, function, *args, **kwargs)))


class _Function:
    """A function that a template can call, but not print."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    def __repr__(self) -> str:
        raise CauseError("a function cannot be written", "Call it, by adding `()`")


def _hide(value: Any) -> Any:
    return _Function(value) if callable(value) and not isinstance(value, Undefined) else value


def _list_if_lazy(value: object) -> object:
    return list(value) if isinstance(value, _LAZY) else value


def _eager(function: Callable[..., object]) -> Callable[..., object]:
    """The filter, changed to return a list where it would return a generator."""

    @wraps(function)  # This keeps the attribute that tells Jinja to pass the filter its context.
    def eager(*args: object, **kwargs: object) -> object:
        return _list_if_lazy(function(*args, **kwargs))

    return eager


@pass_eval_context  # This makes Jinja call it while rendering, when an error has a line number.
def _as_text(_: object, value: object) -> str:
    """The text that `{{ value }}` writes."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float | Undefined | _Function):
        return str(value)  # The last two raise their own errors.
    if value is None:
        raise CauseError("this value is none", "Test it with `{% if %}` first")
    cause = f"a {type(value).__name__} cannot be written as it is"
    raise CauseError(cause, "Write its parts, or use a filter such as `json` or `join`")


def _refuse_other_file(name: str) -> NoReturn:
    cause = "a template cannot include, import or extend another"
    raise CauseError(cause, "Keep its macros in this file")
