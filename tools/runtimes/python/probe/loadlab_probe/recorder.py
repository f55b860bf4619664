"""What the probe's thread does, and when."""

from __future__ import annotations

import os
import sys
from time import monotonic, thread_time
from types import ModuleType

from . import uwsgi
from .clients import has_loaded_client
from .loaded import LoadedFiles
from .output import append_reading, report_problem
from .process import Collector, process_figures
from .project import Project
from .sites import Sites
from .stacks_file import StacksFile
from .survey import Survey
from .thread import ProbeThread

LAUNCHERS = {"pip", "pip3", "pipx", "pipenv", "poetry", "pdm", "hatch", "tox", "nox", "conda"}
START_AFTER_SECONDS = 0.1
READING_SECONDS = 0.5
FLUSH_SECONDS = 0.1
SAMPLE_SECONDS = 0.08
# For all that the thread does. With many threads a sample costs more, and so they are taken less often.
MOST_CPU_SHARE = 0.0075


class Recorder:
    """Made as Python starts, before the service can change its variables or its working folder."""

    def __init__(self, readings_file: str, calls: ModuleType | None) -> None:
        self.readings_file = readings_file
        self.calls = calls
        stacks_file, loaded_file = os.environ.get("LOADLAB_STACKS_FILE"), os.environ.get("LOADLAB_LOADED_FILE")
        self._stacks_file = stacks_file and os.path.abspath(stacks_file)
        self._loaded = LoadedFiles(os.path.abspath(loaded_file)) if loaded_file else None
        self._sites = Sites(Project(os.environ.get("LOADLAB_PROJECT", ".")))
        self._collector = Collector()

    def write_reading(self, figures: dict[str, object]) -> None:
        clients = {"hasClients": True} if self._sites.has_seen_call or has_loaded_client() else {}
        append_reading(self.readings_file, {**process_figures(), **figures, **clients})

    def run(self, thread: ProbeThread, main_ident: int) -> None:
        try:
            if thread.pause(START_AFTER_SECONDS):
                self._record(thread, main_ident)
        except Exception as error:
            report_problem(self.readings_file, f"stopped recording: {error!r}")

    def _record(self, thread: ProbeThread, main_ident: int) -> None:
        if _is_launcher():
            return
        survey = Survey(self._sites, main_ident, lambda what: report_problem(self.readings_file, what))
        stacks = StacksFile(self._stacks_file) if self._stacks_file else None
        reading_due = sample_due = monotonic()
        cpu_seconds = thread_time()
        while True:
            if uwsgi.is_unhooked():
                report_problem(self.readings_file, "cannot follow pyuwsgi's workers unless its own command starts it.")
                return
            if self._loaded:
                self._loaded.update()
            if monotonic() >= min(sample_due, reading_due):
                samples = survey.take()
                cost = thread_time() - cpu_seconds
                cpu_seconds += cost
                sample_due = monotonic() + (max(SAMPLE_SECONDS, cost / MOST_CPU_SHARE) if stacks else READING_SECONDS)
                if stacks:
                    stacks.add(samples)
            if monotonic() >= reading_due:
                reading_due = max(reading_due + READING_SECONDS, monotonic() + READING_SECONDS / 2)
                paused = round(self._collector.pause_seconds(), 4)
                self.write_reading({**survey.figures(), "gcPauseSeconds": paused})
            due = min(sample_due, reading_due, self._loaded.due if self._loaded else reading_due)
            if self.calls:
                self.calls.tick()
                due = min(due, monotonic() + FLUSH_SECONDS)
            if not thread.pause(due - monotonic()):
                return


def _is_launcher() -> bool:
    module = getattr(sys.modules["__main__"], "__package__", None)
    return (module or os.path.basename("".join(sys.argv[:1]))).split(".")[0] in LAUNCHERS
