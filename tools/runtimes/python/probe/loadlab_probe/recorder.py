"""The probe's thread."""

from __future__ import annotations

import os
import sys
import warnings
from _thread import start_new_thread
from time import monotonic, sleep, thread_time

from .loaded import LoadedFiles
from .output import append_reading, report_problem
from .process import Collector, process_figures
from .sites import Sites
from .stacks_file import StacksFile
from .survey import Survey

LAUNCHERS = {"pip", "pip3", "pipx", "pipenv", "poetry", "pdm", "hatch", "tox", "nox", "conda"}
START_AFTER_SECONDS = 0.1
READING_SECONDS = 0.5
LOADED_SECONDS = 0.3
SAMPLE_SECONDS = 0.08
# With many threads a sample costs more, and so they are taken less often.
MOST_CPU_SHARE = 0.01


def start(readings_file: str, stacks_file: str | None, loaded_file: str | None, project: str) -> None:
    # Resolved now, as the service may change its working folder.
    readings_file = os.path.abspath(readings_file)
    stacks_file = stacks_file and os.path.abspath(stacks_file)
    loaded_file = loaded_file and os.path.abspath(loaded_file)
    start_folder = os.getcwd()
    sites = Sites(project)
    collector = Collector()

    def run() -> None:
        try:
            sleep(START_AFTER_SECONDS)
            if not _is_launcher():
                stacks = StacksFile(stacks_file) if stacks_file else None
                loaded = LoadedFiles(loaded_file, start_folder) if loaded_file else None
                _record(readings_file, stacks, loaded, Survey(sites), collector)
        except Exception as error:
            report_problem(readings_file, "stopped recording", error)

    def start_thread() -> None:
        collector.pause_seconds = 0
        # Unknown to the threading module, so nothing waits for it or counts it.
        start_new_thread(run, ())

    start_thread()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=start_thread)
        # The warning would be about the probe's thread, which holds no lock that a child needs.
        warnings.filterwarnings("ignore", r"This process .* is multi-threaded", DeprecationWarning)


def _is_launcher() -> bool:
    module = getattr(sys.modules["__main__"], "__package__", None)
    return (module or os.path.basename("".join(sys.argv[:1]))).split(".")[0] in LAUNCHERS


def _record(
    readings_file: str, stacks: StacksFile | None, loaded: LoadedFiles | None, survey: Survey, collector: Collector
) -> None:
    reading_due = loaded_due = monotonic()
    has_failed = False
    while True:
        if loaded and monotonic() >= loaded_due:
            loaded_due = monotonic() + LOADED_SECONDS
            loaded.write_new()
        cpu_before = thread_time()
        try:
            samples = survey.take()
        except Exception as error:
            # The threads run on while they are read, and their variables can hold anything.
            if not has_failed:
                report_problem(readings_file, "missed a sample", error)
            samples, has_failed = [], True
        cost = thread_time() - cpu_before
        if stacks:
            stacks.add(samples)
        if monotonic() >= reading_due:
            reading_due = max(reading_due + READING_SECONDS, monotonic() + READING_SECONDS / 2)
            figures = {**process_figures(), **survey.figures(), "gcPauseSeconds": round(collector.pause_seconds, 4)}
            append_reading(readings_file, figures)
        pause = max(SAMPLE_SECONDS, cost / MOST_CPU_SHARE) if stacks else READING_SECONDS
        due = min(reading_due, loaded_due) if loaded else reading_due
        sleep(max(0, min(pause, due - monotonic())))
