"""Decides in which processes the probe records, and starts it there."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
import os
import sys
from _thread import get_ident
from types import ModuleType

from . import uwsgi
from .borrowed import hide_borrowing, postponed_collection, quick_switching
from .output import report_problem
from .recorder import Recorder
from .thread import ForkWarning, ProbeThread


def launch(readings_file: str) -> None:
    # A subinterpreter runs sitecustomize too, and crashes if it is closed with a thread left in it.
    if not _is_main_interpreter():
        return
    recorder = Recorder(readings_file, _record_calls() if os.environ.get("LOADLAB_CALLS_FILE") else None)
    probe = Probe(recorder)
    hide_borrowing()
    atexit.register(probe.stop)
    if uwsgi.is_host():
        # uWSGI forks behind Python's back. A worker would hang for good if a thread of the master wanted the GIL then.
        recorder.write_reading({})
        uwsgi.after_fork(probe.start_in_worker)
    else:
        probe.start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=probe.start_in_child)
        if sys.version_info >= (3, 12):
            os.register_at_fork(before=probe.before_fork)


def _record_calls() -> ModuleType:
    from . import calls

    calls.install()
    return calls


def _is_main_interpreter() -> bool:
    """Only it may set a signal's handler. Python checks that before it refuses this one."""
    try:
        _signal.signal(_signal.SIGINT, None)
    except (TypeError, ValueError) as refusal:
        return isinstance(refusal, TypeError)
    return False


class Probe:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._thread: ProbeThread | None = None
        self._fork_warning = ForkWarning()

    def start(self) -> None:
        main_ident = get_ident()
        try:
            self._thread = ProbeThread(lambda thread: self._recorder.run(thread, main_ident))
        except RuntimeError as error:
            report_problem(self._recorder.readings_file, f"did not start: {error!r}")

    def start_in_worker(self) -> None:
        if self._thread and self._thread.pid == os.getpid():
            return
        self._forget_parent()
        # Without --enable-threads, the probe's thread cannot run until a request comes.
        self._recorder.write_reading({})
        self.start()

    def before_fork(self) -> None:
        if self._thread and self._thread.is_running():
            self._fork_warning.expect()

    def start_in_child(self) -> None:
        self._forget_parent()
        self._fork_warning.forget()
        postponed_collection.give_back()
        quick_switching.give_back()
        # A child that only runs a `preexec_fn` may need to be alone, as for a new user namespace.
        forker = sys._getframe().f_back
        if self._thread and not (forker and forker.f_globals.get("__name__") == "subprocess"):
            self.start()

    def stop(self) -> None:
        if self._thread:
            self._thread.stop()
        if self._recorder.calls:
            self._recorder.calls.flush()

    def _forget_parent(self) -> None:
        if self._recorder.calls:
            self._recorder.calls.forget_parent()
