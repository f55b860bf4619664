"""Two settings of the interpreter that the probe changes for a moment. The service always reads its own values."""

from __future__ import annotations

import gc
import sys
from typing import Any, Callable, Generic, TypeVar

Value = TypeVar("Value")


class Borrowed(Generic[Value]):
    def __init__(self, read: Callable[[], Value], write: Callable[[Value], None], value: Value) -> None:
        self._read, self._write, self._value = read, write, value
        self._usual = read()
        # As the interpreter rounds it.
        write(value)
        self._taken = read()
        write(self._usual)

    def in_effect(self) -> Value:
        return self._read()

    def of_service(self) -> Value:
        now = self._read()
        return self._usual if now == self._taken else now

    def take(self) -> None:
        self._usual = self.of_service()
        self._write(self._value)

    def give_back(self) -> bool:
        """Does nothing if it was not taken, or the service has just set its own."""
        is_taken = self._read() == self._taken
        if is_taken:
            self._write(self._usual)
        return is_taken


_get_threshold, _set_interval = gc.get_threshold, sys.setswitchinterval

# A collection that the probe's own objects set off would run the service's finalizers on the probe's thread.
# On Python 3.11 it could also deadlock inside sys._current_frames.
postponed_collection = Borrowed(lambda: _get_threshold()[0], gc.set_threshold, 2**30 - 17)
# Python rounds the interval down to a microsecond, and would lose one each time.
quick_switching = Borrowed(sys.getswitchinterval, lambda seconds: _set_interval(seconds + 5e-7), 0.000503)


def blocking(call: Callable[..., Value], *arguments: Any) -> Value:
    """Makes a built-in call during which the service runs, and may collect. Nothing here may make an object."""
    was_postponed = postponed_collection.give_back()
    try:
        return call(*arguments)
    finally:
        if was_postponed:
            postponed_collection.take()


def hide_borrowing() -> None:
    gc.get_threshold = lambda: (postponed_collection.of_service(), *_get_threshold()[1:])
    sys.getswitchinterval = quick_switching.of_service
