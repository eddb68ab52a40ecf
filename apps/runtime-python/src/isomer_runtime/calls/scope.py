"""Which call the running code belongs to."""

import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ..protocol import CALL_ID_HEADER

T = TypeVar("T")

_CALL_ID = re.compile(r"[0-9a-f-]{36}")


class Scope:
    """What the function's threads know of their call."""

    def __init__(self, headers: Mapping[str, str], hold: Callable[[], Callable[[], None]]) -> None:
        self.headers = headers
        self.call_id = headers.get(CALL_ID_HEADER, "")
        # The id comes from a header, so it is used only if a reader of the log would recognise it.
        self.tag = f"[call {self.call_id}] ".encode() if _CALL_ID.fullmatch(self.call_id) else b""
        self.hold = hold
        """Keeps the call from being over, until the function that it returns is called."""

    def __repr__(self) -> str:
        return f"<call {self.call_id}>"


_current: ContextVar[Scope | None] = ContextVar("isomer_call")
_started_in: WeakKeyDictionary[threading.Thread, Scope] = WeakKeyDictionary()


def current_scope() -> Scope | None:
    try:
        return _current.get()
    except LookupError:
        return _started_in.get(threading.current_thread())


def run_in(scope: Scope | None, work: Callable[..., T], /, *args: Any, **options: Any) -> T:
    token = _current.set(scope)
    try:
        return work(*args, **options)
    finally:
        _current.reset(token)


def follow_into_threads() -> None:
    """Python gives a new thread no context, but its lines and its calls of other functions are still the call's."""
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_in_scope(self: threading.Thread) -> None:
        if scope := current_scope():
            _started_in[self] = scope
        start(self)

    def submit_in_scope(self: ThreadPoolExecutor, fn: Callable[..., T], /, *args: Any, **options: Any) -> Future[T]:
        return submit(self, run_in, current_scope(), fn, *args, **options)

    threading.Thread.start = start_in_scope  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_in_scope  # type: ignore[method-assign, assignment]
