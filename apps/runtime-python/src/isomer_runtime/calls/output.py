"""Puts the running call's tag in front of every line on standard output and standard error."""

import contextlib
import functools
import io
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from .scope import Scope, current_scope

# An unfinished line is held back for its end, but for about this long at most, and no further than this size.
HOLD_SECONDS = 1.0
HOLD_BYTES = 64 * 1024


class TaggedLines:
    """Writes whole lines only, so that calls never share one."""

    def __init__(self, write: Callable[[bytes], None], on_hold: Callable[[], None]) -> None:
        self._write = write
        self._on_hold = on_hold
        self.listener: Callable[[bytes, Scope | None], None] | None = None
        """Is given whole lines, without the last one's end."""
        self.reset()

    def reset(self) -> None:
        self._unfinished: dict[Scope | None, tuple[bytes, float]] = {}
        # A signal handler or a finalizer may print in the middle of a write.
        self._lock = threading.RLock()

    def write(self, data: bytes, scope: Scope | None) -> None:
        with self._lock:
            held, since = self._unfinished.pop(scope, (b"", 0.0))
            lines, newline, rest = (held + data).rpartition(b"\n")
            if newline:
                self._write_lines(lines, scope)
            if len(rest) > HOLD_BYTES:
                self._write_lines(rest, scope)
            elif rest:
                self._unfinished[scope] = (rest, since if held and not newline else time.monotonic())
                self._on_hold()

    def flush(self, scope: Scope | None) -> None:
        if scope in self._unfinished:
            with self._lock:
                if held := self._unfinished.pop(scope, None):
                    self._write_lines(held[0], scope)

    def flush_older(self, seconds: float) -> None:
        """Spares younger ones, since `print` writes a line and its end apart."""
        with self._lock:
            for scope, (_, since) in list(self._unfinished.items()):
                if time.monotonic() - since >= seconds:
                    self.flush(scope)
            if self._unfinished:
                self._on_hold()

    def _write_lines(self, lines: bytes, scope: Scope | None) -> None:
        if self.listener:
            self.listener(lines, scope)
        tag = scope.tag if scope else b""
        self._write(tag + lines.replace(b"\n", b"\n" + tag) + b"\n")


class _Stream(io.BufferedIOBase):
    """What `sys.stdout.buffer` is. Nothing waits in it for a flush, so a crash loses no line."""

    def __init__(self, descriptor: int, name: str, on_hold: Callable[[], None]) -> None:
        self.name = name
        self.lines = TaggedLines(self._write_all, on_hold)
        self._descriptor = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Code that wraps this anew lets go of the old wrapper, which would close it for every call."""

    def write(self, data: Any, /) -> int:
        chunk = bytes(data)
        self.lines.write(chunk, current_scope())
        return len(chunk)

    def _write_all(self, data: bytes) -> None:
        # When the reader has gone there is nowhere to report it.
        with contextlib.suppress(OSError):
            while data:
                data = data[os.write(self._descriptor, data) :]


_streams: list[TaggedLines] = []


def tag_output(later: Callable[[float, Callable[[], None]], None]) -> None:
    """`later` runs a function after some seconds, and may be called from any thread."""
    is_due = False

    def flush_held() -> None:
        nonlocal is_due
        is_due = False
        for lines in _streams:
            lines.flush_older(HOLD_SECONDS / 2)

    def on_hold() -> None:
        nonlocal is_due
        if not is_due:
            is_due = True
            later(HOLD_SECONDS, flush_held)

    def forked() -> None:
        nonlocal is_due
        # A child has no loop to wait on, and must not print what its parent holds.
        is_due = True
        for lines in _streams:
            lines.reset()

    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        stream: Any = _Stream(descriptor, f"<{name}>", on_hold)
        _streams.append(stream.lines)
        setattr(sys, name, io.TextIOWrapper(stream, "utf-8", "backslashreplace", write_through=True))
    os.register_at_fork(after_in_child=forked)


def watch_output(listener: Callable[[str, bytes, Scope | None], None]) -> None:
    """Shows `listener` the stream's name and the lines, as they are written."""
    for name, lines in zip(("stdout", "stderr"), _streams, strict=True):
        lines.listener = functools.partial(listener, name)


def flush_output(scope: Scope) -> None:
    for lines in _streams:
        lines.flush(scope)


def flush_all_output() -> None:
    for lines in _streams:
        lines.flush_older(0)
