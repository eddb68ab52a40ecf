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
_REQUEST_ID = re.compile(r"[!-~]{1,192}")
_TRACE_PARENT = re.compile(
    r"(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(?:$|(?<!^00.{53})-)"
)


def _tag(call_id: str, headers: Mapping[str, str]) -> bytes:
    """The ids come from headers, so each is used only if a reader of the log would recognise it."""
    if not _CALL_ID.fullmatch(call_id):
        return b""
    trace = _TRACE_PARENT.match(headers.get("traceparent", ""))
    others = f" trace={trace[1]}" if trace else ""
    request_id = headers.get("x-fission-request-id", call_id)
    if request_id != call_id and _REQUEST_ID.fullmatch(request_id):
        others += f" request={request_id}"
    return (f"[call {call_id}] [isomer{others}] " if others else f"[call {call_id}] ").encode()


class Scope:
    """What the function's threads know of their call."""

    def __init__(self, headers: Mapping[str, str], hold: Callable[[], Callable[[], None]]) -> None:
        self.headers = headers
        self.call_id = headers.get(CALL_ID_HEADER, "")
        self.tag = _tag(self.call_id, headers)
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
