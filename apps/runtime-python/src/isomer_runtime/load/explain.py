"""Turns what an import raised into one line that starts with the place in the package."""

import os
import traceback

from .entry import Entry, LoadError

MAX_MESSAGE = 2000


def _name_in_package(entry: Entry, file: str | None) -> str | None:
    if not file:
        return None
    if entry.file:
        return os.path.basename(file) if file == entry.file else None
    return os.path.relpath(file, entry.root) if file.startswith(entry.root + os.sep) else None


def _place(entry: Entry, error: BaseException) -> str:
    """The innermost place that is the package's."""
    places: list[tuple[str | None, int | None]] = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError):
        places.append((error.filename, error.lineno))
    for file, line in reversed(places):
        if name := _name_in_package(entry, file):
            return f"{name}:{line or 1}: "
    return ""


def advice(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return ". Put it in the package, or name it in requirements.txt and have the package built."
    if isinstance(error, SystemExit):
        return '. The code exited as it loaded; put such work under if __name__ == "__main__".'
    return ""


def explain(entry: Entry, error: BaseException) -> str:
    if isinstance(error, LoadError):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{_place(entry, error)}{type(error).__name__}: {text[:MAX_MESSAGE]}{advice(error)}"
