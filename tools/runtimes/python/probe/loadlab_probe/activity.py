"""What a thread is doing. A call into C has no frame, so its name is read from the instructions that lead up to it."""

from __future__ import annotations

import dis
import sys

from .sites import Site

NO_CALL = ""
UNNAMED_CALL = "?"
BLOCKING_CALLS = {
    name: activity
    for activity, names in {
        "sleep": "sleep",
        "lock": "acquire __enter__ flock lockf",
        "wait": "wait waitpid waitid system",
        "io": "recv recv_into recvfrom send sendall sendto sendfile connect accept _accept getaddrinfo gethostbyname "
        "do_handshake select poll fsync fdatasync",
    }.items()
    for name in names.split()
}
# These may just as well compute, as a read from memory or a query of SQLite does. The thread's clock decides.
IO_CALLS = ("read", "write", "open", "flush", "execute", "fetch", "commit", "query", "perform")
WAITING_MODULES = ("threading", "queue", "subprocess", "concurrent.futures", "multiprocessing", "asyncio")


def callee(site: Site) -> str:
    if site.callee is None:
        name = _called_name(site)
        site.callee = site.builtins.get(name, name)
    return site.callee


def blocked_in(stack: list[Site], name: str) -> str | None:
    """The kind of blocking call that the leaf is in, if any."""
    if name == NO_CALL or not (name in BLOCKING_CALLS or stack[-1].blocked_lead > 0):
        return None
    activity = BLOCKING_CALLS.get(name) or ("io" if name.startswith(IO_CALLS) else "wait")
    if activity == "lock":
        return "lock" if _takes_own_lock(stack) else "wait"
    # The standard library builds its waits from locks, sleeps and selectors.
    caller = next((site for site in reversed(stack) if site.module != "selectors"), stack[-1])
    return "wait" if caller.module.startswith(WAITING_MODULES) else activity


def _takes_own_lock(stack: list[Site]) -> bool:
    """A lock that logging, an import or a library's queue takes is not one that the user could hold for less long."""
    is_condition = len(stack) > 1 and (stack[-1].module, stack[-1].function) == ("threading", "__enter__")
    return stack[-2 if is_condition else -1].own


def _called_name(site: Site) -> str:
    steps = [step for step in dis.get_instructions(site.code) if step.offset <= site.offset]
    if steps and steps[-1].opname in ("BEFORE_WITH", "SETUP_WITH"):
        return "__enter__"
    if not steps or not steps[-1].opname.startswith(("CALL", "PRECALL")) or "INTRINSIC" in steps[-1].opname:
        return NO_CALL

    # Python 3.11 calls in two steps, of which the first takes the arguments.
    if len(steps) > 1 and steps[-2].opname == "PRECALL":
        steps.pop()
    call = steps.pop()
    arguments = -dis.stack_effect(call.opcode, call.arg)
    if call.opname == "CALL_METHOD" or (sys.version_info >= (3, 11) and call.opname != "PRECALL"):
        arguments -= 1
    # Back over the arguments, to the instruction that loaded the function.
    while steps and (arguments > 0 or steps[-1].opname in ("PUSH_NULL", "KW_NAMES", "EXTENDED_ARG")):
        step = steps.pop()
        if step.opname != "PUSH_NULL" or arguments > 0:
            arguments -= dis.stack_effect(step.opcode, step.arg, jump=False)
    if steps and steps[-1].opname == "SWAP":
        return "__enter__"  # How Python 3.14 starts a `with`.
    if steps and steps[-1].opname == "LOAD_SPECIAL":
        return steps[-1].argrepr
    return steps[-1].argval if steps and isinstance(steps[-1].argval, str) else UNNAMED_CALL
