"""Work that a request hands to a task, a thread or a greenlet keeps its request, and the line that handed it over."""

from __future__ import annotations

from contextvars import Context
from types import ModuleType
from typing import Any, Callable

from .frames import own_frames
from .hooks import Call, hook, wrap
from .imports import when_imported
from .log import report_failure
from .scope import Scope, current

# Where an executor's work item keeps the scope that it was submitted in.
SUBMITTED = "_loadlab_scope"


def _scope_to_hand_over() -> Scope:
    scope = current.get()
    return scope._replace(frames=own_frames(scope)) if scope.live_request() else scope


def _before_context_is_copied(call: Call) -> None:
    if current.get().live_request():
        call.enter(_scope_to_hand_over())


def _carry(function: Callable[..., Any]) -> Callable[..., Any]:
    scope = _scope_to_hand_over()
    return wrap(function, lambda call: call.enter(scope), is_boundary=True)


def _start_thread(call: Call) -> None:
    thread = call.args[0]
    if not current.get().live_request() or "run" in vars(thread):
        return
    run = _carry(thread.run)

    def run_once() -> None:
        del thread.run
        run()

    thread.run = run_once


def _spawn_greenlet(greenlet: Any) -> None:
    try:
        if current.get().live_request() and greenlet.gr_context is None:
            context = Context()
            context.run(current.set, _scope_to_hand_over())
            greenlet.gr_context = context
    except Exception as error:
        report_failure(error)


def _watch_greenlets(gevent: ModuleType) -> None:
    gevent.Greenlet.add_spawn_callback(_spawn_greenlet)


def install() -> None:
    for module, path in (
        ("asyncio.base_events", "BaseEventLoop.create_task"),
        ("uvloop.loop", "Loop.create_task"),
        ("asyncio.threads", "to_thread"),
        ("anyio.to_thread", "run_sync"),
        ("asgiref.sync", "SyncToAsync.__call__"),
    ):
        hook(module, path, _before_context_is_copied, is_boundary=True)
    # It may run the work on a thread that waits further up, in the user's middleware.
    hook("asgiref.sync", "SyncToAsync.thread_handler", lambda _: None, is_boundary=True)

    executors = "concurrent.futures.thread"
    hook(executors, "_WorkItem.__init__", lambda call: setattr(call.args[0], SUBMITTED, _scope_to_hand_over()))
    hook(executors, "_WorkItem.run", lambda call: call.enter(getattr(call.args[0], SUBMITTED)), is_boundary=True)
    hook("threading", "Thread.start", _start_thread)
    # It calls sqlite3 on a thread of its own.
    hook("aiosqlite.core", "Connection._execute", lambda call: call.replace(1, "fn", _carry(call.args[1])))
    when_imported("gevent", _watch_greenlets)
