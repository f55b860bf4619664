"""Wraps other projects' functions. Whatever goes wrong in a hook, the function runs as it would have."""

from __future__ import annotations

import gc
import sys
from contextvars import Token
from functools import wraps
from types import ModuleType
from typing import Any, Callable

from .imports import when_imported
from .log import log, report_failure
from .scope import Scope, current

COROUTINE_FLAG = 0x80
ASGI_PARAMETERS = ("self", "scope", "receive", "send")
# The name of a wrapper's code, if the frames above it are not the call's own.
BOUNDARY = "loadlab_boundary"


class Call:
    """One call of a wrapped function. A hook gets it before the function runs."""

    def __init__(self, args: tuple[Any, ...], kwargs: dict[str, Any], begin: Hook) -> None:
        self.args, self.kwargs = args, kwargs
        # Gets the result, and whether the function threw.
        self.on_end: Callable[[Any, bool], None] | None = None
        self._token: Token[Scope] | None = None
        try:
            begin(self)
        except Exception as error:
            report_failure(error)

    def argument(self, position: int, *names: str) -> Any:
        if position < len(self.args):
            return self.args[position]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)

    def replace(self, position: int, name: str, value: object) -> None:
        if position < len(self.args):
            self.args = (*self.args[:position], value, *self.args[position + 1 :])
        else:
            self.kwargs[name] = value

    def enter(self, scope: Scope) -> None:
        """The function runs in this scope."""
        self._token = current.set(scope)

    def finish(self, result: object, failed: bool) -> None:
        on_end, self.on_end = self.on_end, None
        try:
            if on_end:
                on_end(result, failed)
        except Exception as error:
            report_failure(error)
        try:
            if self._token:
                current.reset(self._token)
        except ValueError:
            pass  # The collector is closing an abandoned coroutine, in another context.


Hook = Callable[[Call], None]


def wrap(function: Callable[..., Any], begin: Hook, is_boundary: bool = False) -> Callable[..., Any]:
    def hooked(*args: Any, **kwargs: Any) -> Any:
        call = Call(args, kwargs, begin)
        try:
            result = function(*call.args, **call.kwargs)
        except BaseException:
            call.finish(None, True)
            raise
        call.finish(result, False)
        return result

    async def hooked_async(*args: Any, **kwargs: Any) -> Any:
        call = Call(args, kwargs, begin)
        try:
            result = await function(*call.args, **call.kwargs)
        except BaseException:
            call.finish(None, True)
            raise
        call.finish(result, False)
        return result

    wrapper = hooked_async if _is_async(function) else hooked
    if is_boundary:
        wrapper.__code__ = wrapper.__code__.replace(co_name=BOUNDARY)

    # uvicorn calls an application with no arguments, and takes it for a factory unless that fails at once.
    async def application(self: object, scope: object, receive: object, send: object) -> Any:
        return await wrapper(self, scope, receive, send)

    code = getattr(function, "__code__", None)
    is_asgi = wrapper is hooked_async and code and code.co_varnames[: code.co_argcount] == ASGI_PARAMETERS
    outermost: Callable[..., Any] = application if is_asgi else wrapper
    return wraps(function)(outermost)


def _is_async(function: object) -> bool:
    """Also behind a decorator that is not async itself."""
    code, wrapped = getattr(function, "__code__", None), getattr(function, "__wrapped__", None)
    return bool(code and code.co_flags & COROUTINE_FLAG) or (wrapped is not None and _is_async(wrapped))


def hook(module: str, paths: str, begin: Hook, *, is_boundary: bool = False, is_needed: bool = False) -> None:
    """Wraps those of the space-separated paths, such as `Cursor.execute`, that this version of the module has."""

    def apply(loaded: ModuleType) -> None:
        found = [_patch(loaded, path, begin, is_boundary) for path in paths.split()]
        if is_needed and not any(found):
            log.write_once("unhooked", driver=module)

    when_imported(module, apply)


def methods(classes: str, names: str) -> str:
    return " ".join(f"{kind}.{name}" for kind in classes.split() for name in names.split())


def _patch(module: ModuleType, path: str, begin: Hook, is_boundary: bool) -> bool:
    kind, _, name = path.rpartition(".")
    owner = vars(module).get(kind) if kind else module
    if owner is None or name not in vars(owner):
        return False
    wrapper = wrap(vars(owner)[name], begin, is_boundary)
    try:
        setattr(owner, name, wrapper)
    except TypeError:
        # A class written in C refuses, and a subclass or a proxy would change the types that the service sees.
        (body,) = gc.get_referents(vars(owner))
        body[name] = wrapper
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    return True
