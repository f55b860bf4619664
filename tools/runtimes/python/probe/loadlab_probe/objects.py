"""Reads the service's objects without running its code, as a property or a `__getattr__` would."""

from __future__ import annotations

import sys
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

_ancestors = type.__dict__["__mro__"].__get__
_class_body = type.__dict__["__dict__"].__get__


def attributes(value: object) -> dict[str, Any]:
    """The object's own dictionary, which is live: copy it before looping over it."""
    if type(value) is ModuleType:
        return value.__dict__
    for kind in _ancestors(type(value)):
        getter = _class_body(kind).get("__dict__")
        if type(getter) is GetSetDescriptorType or type(getter) is MemberDescriptorType:
            held = getter.__get__(value)
            return held if type(held) is dict else {}
    return {}


def defines(value: object, name: str) -> bool:
    """Whether the object's class, or one that it inherits from, has this attribute."""
    return any(name in _class_body(kind) for kind in _ancestors(type(value)))


def known_threads() -> dict[int, object]:
    """The threading module's Thread objects, by ident."""
    return dict(attributes(sys.modules.get("threading")).get("_active", {}))
