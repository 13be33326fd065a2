"""Lengthy calls that run while their caller goes on, such as the encoding of a whole page.

Nothing can stop a call into a codec, so each has a thread that neither Ctrl-C nor a cancelled bake
waits for. A later bake that wants the same result finds the call by its key.
"""

from collections.abc import Callable, Iterator
from threading import Event, Thread

_TICK = 0.05  # seconds between two calls of `meanwhile`, which may raise to end a wait


class Call:
    def __init__(self, function: Callable[[], bytes], size: int, ended: Event) -> None:
        self.size = size  # a measure of the memory that it takes
        self.outcome: bytes | BaseException | None = None

        def run() -> None:
            try:
                self.outcome = function()
            except BaseException as error:
                self.outcome = error
            ended.set()

        Thread(target=run, daemon=True).start()

    def has_ended(self) -> bool:
        return self.outcome is not None

    def result(self) -> bytes:
        """Call this once it has ended."""
        if isinstance(self.outcome, BaseException):
            raise self.outcome
        assert self.outcome is not None
        return self.outcome


class Background:
    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}  # until `finished` hands them over
        self._ended = Event()

    def start(self, key: str, function: Callable[[], bytes], size: int) -> Call:
        call = self.calls[key] = Call(function, size, self._ended)
        return call

    def running(self) -> list[Call]:
        return [call for call in self.calls.values() if not call.has_ended()]

    def finished(self) -> Iterator[tuple[str, bytes]]:
        """Forget the calls that have ended, and yield the results of those that succeeded."""
        for key, call in list(self.calls.items()):
            if (outcome := call.outcome) is not None:
                del self.calls[key]
                if isinstance(outcome, bytes):
                    yield key, outcome

    def wait_until(self, condition: Callable[[], object], meanwhile: Callable[[], None]) -> None:
        while not condition():
            meanwhile()
            self._ended.wait(_TICK)
            self._ended.clear()
