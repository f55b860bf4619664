"""Runs a function on a module as soon as the service has imported it. The probe imports none of them itself."""

from __future__ import annotations

import sys
from _thread import get_ident
from types import ModuleType
from typing import Any, Callable

from .log import report_failure

_actions: dict[str, list[Callable[[ModuleType], None]]] = {}


def when_imported(name: str, action: Callable[[ModuleType], None]) -> None:
    _actions.setdefault(name, []).append(action)


def watch() -> None:
    sys.meta_path.insert(0, Finder())
    # A .pth file may have imported some.
    for name in _actions.keys() & sys.modules.keys():
        _act(name, sys.modules[name])


def _act(name: str, module: ModuleType) -> None:
    for action in _actions[name]:
        try:
            action(module)
        except Exception as error:
            report_failure(error)


class Finder:
    def __init__(self) -> None:
        # Another tool's finder may ask all the others too.
        self._searches: set[tuple[str, int]] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        search = (name, get_ident())
        if name not in _actions or search in self._searches:
            return None
        self._searches.add(search)
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec: Any = next(filter(None, specs), None)
        finally:
            self._searches.discard(search)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = Loader(spec)
        return spec


class Loader:
    """Stands in for the module's own loader until the module runs."""

    def __init__(self, spec: Any) -> None:
        self._spec, self._loader = spec, spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        if self._spec.loader is self:
            self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        _act(self._spec.name, module)
