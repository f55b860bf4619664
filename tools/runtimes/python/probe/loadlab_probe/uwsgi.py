"""uWSGI embeds Python, and forks its workers without running Python's fork hooks."""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Any, Callable

from .objects import attributes

HOOK = "post_fork_hook"
LOOP_OPTIONS = ("gevent", "async", "asyncio", "tornado")


def is_host() -> bool:
    """uWSGI sets this variable for itself, and gives Python no command line. pyuwsgi is a script that becomes uWSGI."""
    is_embedded = not getattr(sys, "orig_argv", None) and not any(sys.argv)
    return ("UWSGI_RELOADS" in os.environ and is_embedded) or os.path.basename(sys.argv[0]) in ("pyuwsgi", "uwsgi")


def after_fork(start: Callable[[], None]) -> None:
    """uWSGI reads its one hook from its module's dictionary. The service keeps its own, as the attribute."""
    of_service: dict[str, Callable[[], object]] = {}

    def get_hook(_: object) -> object:
        if HOOK not in of_service:
            raise AttributeError(HOOK)
        return of_service[HOOK]

    def run_both() -> None:
        try:
            if HOOK in of_service:
                of_service[HOOK]()
        finally:
            start()

    class Module(ModuleType):
        post_fork_hook = property(
            get_hook, lambda _, hook: of_service.update({HOOK: hook}), lambda _: of_service.clear()
        )

    # uWSGI fills in the module that it finds.
    module = sys.modules["uwsgi"] = Module("uwsgi")
    vars(module)[HOOK] = run_both


def _module() -> dict[str, Any]:
    return attributes(sys.modules.get("uwsgi"))


def is_unhooked() -> bool:
    """A program of the user's has imported pyuwsgi, which can fork at any moment."""
    return "pyuwsgi" in sys.modules and type(sys.modules.get("uwsgi")) is ModuleType


def is_worker() -> bool:
    return "worker_id" in _module() and _module()["worker_id"]() > 0


def has_option(name: str) -> bool:
    return name in _module().get("opt", ())


def worker_threads() -> int | None:
    """How many threads take requests. None outside a worker, and where an event loop takes them."""
    if not is_worker() or any(map(has_option, LOOP_OPTIONS)):
        return None
    return int(_module().get("cores", 1))
