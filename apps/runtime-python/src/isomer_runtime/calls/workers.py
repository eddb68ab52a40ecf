"""The threads that run a function's code, while the event loop has one of its own."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

MAX_THREADS = 1024
# Threads beyond these end with their call.
MAX_IDLE_THREADS = 128

_Inbox = SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]] | None]


class Workers:
    """
    The main thread loads the code and takes every call that finds it free. So a function that gets one call at a time
    has one thread, as in Fission, which `sqlite3` connections and `signal` insist on.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._main: _Inbox = SimpleQueue()
        self._idle: list[_Inbox] = []
        self.is_main_idle = True
        self.running = 0

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Call this from the loop."""
        if self.is_main_idle:
            inbox, self.is_main_idle = self._main, False
        elif self._idle:
            inbox = self._idle.pop()
        else:
            inbox = SimpleQueue()
            threading.Thread(target=self._serve, args=(inbox,), daemon=True).start()
        self.running += 1
        done: asyncio.Future[T] = self._loop.create_future()
        inbox.put((work, done))
        return done

    def serve_on_main(self) -> None:
        """Returns after `release_main`."""
        self._serve(self._main)

    def release_main(self) -> None:
        self._main.put(None)

    def _serve(self, inbox: _Inbox) -> None:
        while job := inbox.get():
            self._perform(inbox, *job)
            # An idle thread must not keep its last call's body.
            del job

    def _perform(self, inbox: _Inbox, work: Callable[[], object], done: asyncio.Future[Any]) -> None:
        try:
            result = contextvars.copy_context().run(work)
        except Exception as error:
            self._loop.call_soon_threadsafe(self._finish, inbox, done.set_exception, error)
        else:
            self._loop.call_soon_threadsafe(self._finish, inbox, done.set_result, result)

    def _finish(self, inbox: _Inbox, settle: Callable[[Any], None], outcome: object) -> None:
        self.running -= 1
        if inbox is self._main:
            self.is_main_idle = True
        elif len(self._idle) < MAX_IDLE_THREADS:
            self._idle.append(inbox)
        else:
            inbox.put(None)
        settle(outcome)
