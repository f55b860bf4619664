"""Where a running function's variables can be read without harm.

Before 3.13, `f_locals` leaves a copy of them in the frame. That keeps alive whatever the function lets go of later,
overwrites the dictionary that `locals()` gave it, and under a debugger or coverage sets a closure's variables back.
"""

from __future__ import annotations

import dis
import sys
from types import CodeType

SEE_THE_COPY = {"locals", "vars", "exec", "eval"}


def can_read(code: CodeType, offset: int) -> bool:
    """Whether every variable that may have a value at this instruction keeps it until the function returns."""
    if sys.version_info >= (3, 13):
        return True
    if {*code.co_cellvars, *code.co_freevars} - {"__class__"} or SEE_THE_COPY.intersection(code.co_names):
        return False
    steps = list(dis.get_instructions(code))
    first, last = _loops_around(offset, steps)
    writes = [step for step in steps if step.opname in ("STORE_FAST", "DELETE_FAST")]
    # The flags of *args and **kwargs.
    starred = bool(code.co_flags & 0x04) + bool(code.co_flags & 0x08)
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]
    bound = {*arguments, *(step.argval for step in writes if step.offset <= last)}
    return not any(step.argval in bound for step in writes if step.offset >= first)


def _loops_around(offset: int, steps: list[dis.Instruction]) -> tuple[int, int]:
    """The stretch of instructions that may run both before and after this one."""
    jumps = [(step.argval, step.offset) for step in steps if step.opcode in dis.hasjrel or step.opcode in dis.hasjabs]
    stretches: list[tuple[int, int]] = []
    for target, source in sorted([(offset, offset), *(jump for jump in jumps if jump[0] <= jump[1])]):
        if stretches and target <= stretches[-1][1]:
            stretches[-1] = (stretches[-1][0], max(source, stretches[-1][1]))
        else:
            stretches.append((target, source))
    return next(stretch for stretch in stretches if stretch[0] <= offset <= stretch[1])
