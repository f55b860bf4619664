"""Tells the user's own files from those of Python and of dependencies."""

from __future__ import annotations

import os
import sys

MOST_FILES = 20_000
PACKAGE_FOLDERS = {"site-packages", "dist-packages", "__pypackages__"}
# A template that is compiled to Python, as Jinja's are, gives the lines of the compiled text.
SOURCE_SUFFIXES = {"", ".py", ".pyw", ".wsgi"}


class Project:
    """Made as Python starts, before the service can change its working folder."""

    def __init__(self, root: str) -> None:
        self._start_folder = os.getcwd()
        self._root = os.path.join(os.path.realpath(root), "")
        libraries = [os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__))]
        libraries += [os.path.join(sys.prefix, scripts) for scripts in ("bin", "Scripts")]
        self._libraries = [os.path.join(os.path.realpath(folder), "") for folder in libraries]
        self._files: dict[str, tuple[str | None, bool]] = {}

    def describe(self, name: str) -> tuple[str | None, bool]:
        """The file as a report names it, and whether it is the user's own."""
        known = self._files.get(name)
        if known is None:
            if len(self._files) > MOST_FILES:
                self._files.clear()
            known = self._files[name] = self._locate(name)
        return known

    def _locate(self, name: str) -> tuple[str | None, bool]:
        if name.startswith("<"):
            return None, False
        path = os.path.normpath(os.path.join(self._start_folder, name))
        parts = path.split(os.sep)
        packages = [at for at, part in enumerate(parts) if part in PACKAGE_FOLDERS]
        if packages:
            return "/".join(parts[packages[-1] + 1 :]), False
        path = os.path.realpath(path)
        for folder in (*self._libraries, self._root):
            if path.startswith(folder):
                is_own = folder == self._root and os.path.splitext(path)[1] in SOURCE_SUFFIXES
                return path[len(folder) :].replace(os.sep, "/"), is_own
        return os.path.basename(path), False


def function_name(qualified: str) -> str:
    """A comprehension goes by the function that it is in."""
    hidden = ("<locals>", "<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
    return ".".join(part for part in qualified.split(".") if part not in hidden) or qualified
