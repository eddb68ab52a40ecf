"""One call's hold on the instance."""

import asyncio
import sys
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from .output import flush_output
from .scope import Scope, run_in

if TYPE_CHECKING:
    from .instance import Instance

T = TypeVar("T")


class Call:
    """
    Its slot is free once the caller can have the whole answer, or once the caller has left and the function has
    returned. It is over when the exchange and all `wait_until` work are. The timeout cuts both short.

    Only the event loop's thread uses this; the function's threads have its `scope`.
    """

    def __init__(self, instance: "Instance", headers: Mapping[str, str], *, open_ended: bool) -> None:
        self._instance = instance
        self._loop = instance.loop
        self._open_ended = open_ended
        self._holds_slot = True
        self._is_exchanging = True
        self._timer: asyncio.TimerHandle | None = None
        self.scope = Scope(headers, self._hold)
        self.deadline = self._loop.time() + instance.terms.timeout_seconds
        self.is_connected = True
        self.is_abandoned = False
        """The caller left before the end of the answer."""
        self.background = 0
        self.thread_id: int | None = None
        """Set while the function runs."""
        self.on_stop: Callable[[], object] | None = None
        """The runtime is stopping, and the timeout has passed."""

    @property
    def is_open_ended(self) -> bool:
        """Whether it keeps its slot past the timeout."""
        return self._open_ended and self.is_connected

    async def run(self, work: Callable[[], T]) -> T:
        def on_thread() -> T:
            self.thread_id = threading.get_ident()
            try:
                return run_in(self.scope, work)
            finally:
                self.thread_id = None
                flush_output(self.scope)

        self._instance.working.add(self)
        try:
            return await self._instance.workers.run(on_thread)
        finally:
            self._instance.working.discard(self)

    def release_slot(self) -> None:
        if self._holds_slot:
            self._holds_slot = False
            self._instance.free_slots += 1

    def answered(self) -> None:
        """The caller has the whole answer, though the function may go on."""
        self.is_connected = False
        self.release_slot()
        self.stop_at_deadline()

    def disconnected(self) -> None:
        if self.is_connected:
            self.is_connected = False
            self.is_abandoned = True
            self.stop_at_deadline()

    def finish(self) -> None:
        """The function has returned, and nothing more will be sent."""
        self._is_exchanging = self.is_connected = False
        self.on_stop = None
        self.release_slot()
        self._review()

    def stop_at_deadline(self) -> None:
        self._timer = self._timer or self._loop.call_at(self.deadline, self._expire)

    def _hold(self) -> Callable[[], None]:
        def let_go() -> None:
            self._loop.call_soon_threadsafe(self._add_background, -1)

        self._loop.call_soon_threadsafe(self._add_background, 1)
        return let_go

    def _add_background(self, change: int) -> None:
        self.background += change
        if change > 0:
            self._instance.track(self)
        self._review()

    def _review(self) -> None:
        if self._is_exchanging:
            return
        if self.background:
            self.stop_at_deadline()
        else:
            self._end()

    def _expire(self) -> None:
        self._timer = None
        if self.is_connected and self._instance.terms.streaming:
            return
        if self.background or (self.thread_id and not self.is_open_ended):
            seconds = self._instance.terms.timeout_seconds
            problem = f"The call is still running at the function's {seconds} s timeout, and may be cut short."
            run_in(self.scope, print, problem, file=sys.stderr)
        if self.on_stop:
            self.on_stop()
        self.release_slot()
        self._end()

    def _end(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        flush_output(self.scope)
        self._instance.forget(self)
