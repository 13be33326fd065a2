"""Jinja2, held to output that depends only on the template and the atlas, and that ends.

Jinja's sandbox keeps a template from files and from Python's insides. This one also keeps from it
every value whose text would differ between runs: functions and generators, which print their
address, and the views of a dict, which give sets.
"""

from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from functools import wraps
from inspect import isbuiltin
from math import log2
from typing import Any

from jinja2 import StrictUndefined, Template, Undefined, nodes, pass_eval_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from packrat_tasks.exporters.custom.template_sizes import (
    RefusalError,
    check_bits,
    check_length,
    foresee,
)
from packrat_tasks.model.limits import MAX_TEMPLATE_STEPS

# A step is a turn of a loop, a call, an item that is walked, or 64 bytes that are made.
_CHARACTERS_IN_A_STEP = 64
_ITEMS_IN_A_STEP = 8

_GLANCING = ("length", "count", "first", "last", "default", "d")  # filters that walk no list
_FINDING = ("get", "setdefault")  # methods that give a value which is there already
_JINJAS_KEYWORDS = ("_loop_vars", "_block_vars")  # which it adds to a call
_LAZY = (Iterator, KeysView, ValuesView, ItemsView)
_COLLECTIONS = (list, tuple, dict, range)
_ONE_FILE = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


class Sandbox(SandboxedEnvironment):
    """For one template and one atlas: the limits hold for all its pages together."""

    intercepted_binops = frozenset(("+", "*", "**", "%"))

    def __init__(self, filters: Mapping[str, Callable[..., object]]) -> None:
        super().__init__(
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            undefined=StrictUndefined,
            optimized=False,  # Folding constants would evade the limits.
            finalize=self._written,
        )
        self._characters = self._steps = 0
        self.globals = {key: _opaque(self.globals[key]) for key in ("range", "dict", "namespace")}
        del self.filters["random"], self.filters["pprint"]
        self.filters.update(filters)
        for name in self.filters.keys() - _GLANCING:
            self.filters[name] = self._metered(name, self.filters[name])
        self.filters |= {"_counted": self._counted, "_settled": self._settled}

    def load(self, text: str) -> Template:
        tree = self.parse(text)
        if other_file := next(tree.find_all(_ONE_FILE), None):
            cause = "a template cannot include, import or extend another"
            raise RefusalError(cause, "Keep its macros in this file", other_file.lineno)
        tree = _Metering().visit(tree)
        return self.from_string(tree.set_environment(self))

    def getattr(self, obj: Any, attribute: str) -> Any:
        return _opaque(super().getattr(obj, attribute))

    def getitem(self, obj: Any, argument: Any) -> Any:
        return _opaque(super().getitem(obj, argument))

    def call(self, context: Context, obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        function = obj._function if isinstance(obj, _Function) else obj
        # A macro pays for what it does with its arguments, but a method such as `extend` cannot.
        self._spend(1 + (sum(map(_steps_to_walk, args)) if isbuiltin(function) else 0))
        _foresee_method(function, args, kwargs)
        result = super().call(context, function, *args, **kwargs)
        is_found = isbuiltin(function) and function.__name__ in _FINDING
        return _opaque(result if is_found else self._settled(result))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "*":
            for items, times in ((left, right), (right, left)):
                if isinstance(items, str | bytes) and isinstance(times, int):
                    check_length(len(items) * times)
                elif isinstance(items, list | tuple) and isinstance(times, int):
                    self._spend(len(items) * max(times, 0) // _ITEMS_IN_A_STEP)
        elif operator == "%" and isinstance(left, str):
            foresee("|format", (left, *right) if isinstance(right, tuple) else (left, right), {})
        elif operator == "**" and abs(left) > 1:
            check_bits(log2(abs(left)) * right)
        return self._settled(super().call_binop(context, operator, left, right))

    @pass_eval_context
    def _written(self, _: object, value: object) -> str:
        if isinstance(value, bool):
            value = "true" if value else "false"
        elif isinstance(value, int | float | Undefined | _Function):
            value = str(value)
        elif value is None:
            raise RefusalError("this value is none", "Test it with `{% if %}` first")
        elif not isinstance(value, str):
            cause = f"a {type(value).__name__} cannot be written as it is"
            raise RefusalError(cause, "Write its parts, or use a filter such as `json` or `join`")
        self._characters += len(value)
        check_length(self._characters)
        return value

    def _counted(self, items: Iterable[object]) -> Iterator[object]:
        for item in items:
            self._spend(1)
            yield item

    def _metered(self, name: str, function: Callable[..., object]) -> Callable[..., object]:
        subject = int(hasattr(function, "jinja_pass_arg"))  # Such a filter gets its context first.

        @wraps(function)  # which keeps the marks by which Jinja passes a filter its context
        def metered(*args: object, **kwargs: object) -> object:
            self._spend(sum(map(_steps_to_walk, args)))
            foresee(f"|{name}", args[subject:], kwargs)
            return self._settled(function(*args, **kwargs))

        return metered

    def _settled(self, value: object) -> object:
        """A new value in a form that has one text, if it is within the limits."""
        if isinstance(value, int):
            check_bits(value.bit_length())
        elif not isinstance(value, str) and isinstance(value, _LAZY):
            return list(self._counted(value))
        self._spend(_steps_to_make(value))
        return value

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_TEMPLATE_STEPS:
            cause = f"it takes more than the limit of {MAX_TEMPLATE_STEPS:,} steps"
            fix = "Look for a loop that walks all sprites or copies a long value at each turn"
            raise RefusalError(cause, fix)


class _Metering(NodeTransformer):
    """Has loops, joins, slices and text counted, and numbers each use of `identifier`."""

    def __init__(self) -> None:
        self._identifiers = 0

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _filtered(node.iter, "_counted")
        elif isinstance(node, nodes.Concat) or isinstance(getattr(node, "arg", None), nodes.Slice):
            return _filtered(node, "_settled")
        elif isinstance(node, nodes.TemplateData):
            return nodes.MarkSafeIfAutoescape(nodes.Const(node.data)).set_lineno(node.lineno)
        elif isinstance(node, nodes.Filter) and node.name == "identifier":
            self._identifiers += 1
            place: Any = nodes.Keyword("_place", nodes.Const(self._identifiers))
            node.kwargs.append(place)
        return node


class _Function:
    """A function that a template can call, but not print."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    def __repr__(self) -> str:
        raise RefusalError("a function cannot be written", "Call it, by adding `()`")


def _opaque(value: Any) -> Any:
    return _Function(value) if callable(value) and not isinstance(value, Undefined) else value


def _foresee_method(function: Any, args: tuple[object, ...], kwargs: dict[str, object]) -> None:
    method = getattr(function, "__wrapped__", function)  # Jinja wraps `str.format`.
    if isinstance(subject := getattr(method, "__self__", None), str | int):
        own = {key: kwargs[key] for key in kwargs.keys() - _JINJAS_KEYWORDS}
        foresee(f".{method.__name__}", (subject, *args), own)


def _filtered(node: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _steps_to_walk(value: object) -> int:
    return len(value) if isinstance(value, _COLLECTIONS) else _steps_to_make(value)


def _steps_to_make(value: object) -> int:
    if isinstance(value, str):
        return len(value) // _CHARACTERS_IN_A_STEP
    return len(value) // _ITEMS_IN_A_STEP if isinstance(value, _COLLECTIONS) else 0
