"""Beginning a call on a spare core, before it is known whether its result will be needed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

R = TypeVar("R")

_cores = ContextVar("cores", default=1)  # no argument, as a packer gets only what shapes its result


@contextmanager
def with_cores(count: int) -> Iterator[None]:
    token = _cores.set(count)
    try:
        yield
    finally:
        _cores.reset(token)


@contextmanager
def begun_ahead(function: Callable[[], R], *, worthwhile: bool) -> Iterator[Callable[[], R]]:
    """Give a function to call once for the result. With no core to spare, it is the one given."""
    if worthwhile and _cores.get() > 1:
        from packrat_tasks.parallel.forks import Fork, can_fork

        if can_fork():
            with Fork[None, R](lambda _: function()) as fork:
                fork.ask(None)
                yield fork.answer
            return
    yield function
