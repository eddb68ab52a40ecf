"""Gives each running call its own variables and its own log."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ..calls.output import flush_output, watch_output
from ..calls.scope import Scope, current_scope
from .protocol import MAX_LOG_BYTES

Variables = Mapping[str, str | None]


@dataclass
class _Running:
    variables: Variables
    logs: list[str] = field(default_factory=list)
    log_bytes: int = 0


def _log_line(stream: str, text: str) -> str:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return f"{now:<30} {stream}: {text}"


class Activations:
    def __init__(self, *, may_overlap: bool) -> None:
        self._running: dict[Scope | None, _Running] = {}
        self._names: set[str] = set()
        """Of any call so far, so that one binding's `init` variables reach no other caller."""
        watch_output(self._log)
        if may_overlap:
            self._keep_variables_apart()

    @contextlib.contextmanager
    def running(self, variables: Variables) -> Iterator[list[str]]:
        """Yields the log, which is whole once the block has ended."""
        scope, running = current_scope(), _Running(variables)
        self._names.update(variables)
        for name in self._names.copy():
            value = variables.get(name)
            # A name with `=`, or a NUL, which no environment can hold; or nothing to remove.
            with contextlib.suppress(ValueError, OSError, KeyError):
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value
        self._running[scope] = running
        try:
            yield running.logs
        finally:
            if scope:
                flush_output(scope)
            del self._running[scope]

    def _of(self, scope: Scope | None) -> _Running | None:
        """A thread that an earlier call started keeps that call's scope, though it now works for the one that runs."""
        running = self._running.copy()
        return running.get(scope) or (running.popitem()[1] if len(running) == 1 else None)

    def _keep_variables_apart(self) -> None:
        find, known = self._of, self._names

        class Environment(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: str) -> object:
                running = find(current_scope())
                if not running or name not in known:
                    return super().__getitem__(name)
                if running.variables.get(name) is None:
                    raise KeyError(name)
                return running.variables[name]

            def __iter__(self) -> Iterator[str]:
                running = find(current_scope())
                names = dict.fromkeys([*super().__iter__(), *(running.variables if running else ())])
                return (name for name in names if name in self)

        # The same object, since modules have imported it by name.
        os.environ.__class__ = Environment

    def _log(self, stream: str, lines: bytes, scope: Scope | None) -> None:
        running = self._of(scope)
        for text in lines.decode(errors="replace").split("\n"):
            if not running or running.log_bytes > MAX_LOG_BYTES:
                return
            line = _log_line(stream, text)
            running.log_bytes += len(line.encode())
            notice = f'The log is cut at {MAX_LOG_BYTES} bytes. "isomer fn logs" has the rest.'
            running.logs.append(_log_line("stderr", notice) if running.log_bytes > MAX_LOG_BYTES else line)
