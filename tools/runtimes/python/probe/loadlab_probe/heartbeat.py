"""A timer on an event loop, which is late by as long as the loop is held up."""

from __future__ import annotations

from time import monotonic, thread_time
from typing import Any

from .sites import Site

BEAT_SECONDS = 0.01


class Heartbeat:
    def __init__(self) -> None:
        self.is_wanted = True
        self._due = monotonic()
        self._longest_delay = 0.0
        self._busy_seconds = 0.0
        self._cpu_seconds: float | None = None
        self._reported_busy_seconds = 0.0

    def is_running(self) -> bool:
        raise NotImplementedError

    def is_at_work(self, stack: list[Site]) -> bool:
        """Whether the loop's thread, with this stack, is doing anything but wait for events."""
        raise NotImplementedError

    def _schedule(self) -> None:
        raise NotImplementedError

    def _beat(self) -> None:
        now, cpu_seconds = monotonic(), thread_time()
        delay = max(0, now - self._due)
        self._longest_delay = max(self._longest_delay, delay)
        # Work between two beats shows in the CPU clock, and a blocking call in the delay. Timers round up to 1 ms.
        worked = cpu_seconds - (self._cpu_seconds or cpu_seconds)
        self._busy_seconds += max(worked, delay if delay > BEAT_SECONDS / 4 else 0)
        self._due, self._cpu_seconds = now + BEAT_SECONDS, cpu_seconds
        if self.is_wanted:
            self._schedule()

    def read(self) -> tuple[float, float]:
        """The longest delay and the busy time since the reading before, in seconds."""
        held = max(0, monotonic() - self._due)
        delay, self._longest_delay = max(self._longest_delay, held), 0
        busy = max(0, self._busy_seconds + held - self._reported_busy_seconds)
        self._reported_busy_seconds += busy
        return delay, busy


class AsyncioHeartbeat(Heartbeat):
    def __init__(self, loop: Any) -> None:
        super().__init__()
        self._loop = loop
        loop.call_soon_threadsafe(self._beat)

    def is_running(self) -> bool:
        return bool(self._loop.is_running())

    def is_at_work(self, stack: list[Site]) -> bool:
        return any(site.is_task for site in stack)

    def _schedule(self) -> None:
        self._loop.call_later(BEAT_SECONDS, self._beat)


class GeventHeartbeat(Heartbeat):
    def __init__(self, hub: Any) -> None:
        super().__init__()
        self._hub = hub
        self._timer: Any = None
        hub.loop.run_callback_threadsafe(self._beat)

    def is_running(self) -> bool:
        return self._hub.loop is not None

    def is_at_work(self, stack: list[Site]) -> bool:
        return stack[0].module != "gevent.hub" or any(site.own for site in stack)

    def _schedule(self) -> None:
        if self._timer is not None:
            self._timer.close()
        # Without a reference, the timer does not keep a loop running that has nothing else to do.
        self._timer = self._hub.loop.timer(BEAT_SECONDS, ref=False)
        self._timer.start(self._beat, update=True)
