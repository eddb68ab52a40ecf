"""Puts the runtime together: the event loop on a thread of its own, and the function on the main one."""

import asyncio
import atexit
import os
import signal
import threading
from collections.abc import Callable
from types import FrameType

import isomer  # noqa: F401 (imported now, so that no function waits for it)

from .application import Application, set_up_logging
from .calls.output import flush_all_output, tag_output
from .calls.scope import follow_into_threads
from .calls.workers import Workers
from .load.function import Function, load_function
from .protocol import LISTENING_PREFIX
from .server import RuntimeServer, open_listener
from .settings import Settings
from .specialization import Specialization
from .warm_up import warm_up

# For the function's SIGTERM handler, its `atexit` functions and its threads.
EXIT_SECONDS = 2


class Process:
    def __init__(self, settings: Settings) -> None:
        self._loop = asyncio.new_event_loop()
        self._workers = Workers(self._loop)
        self._functions_own_handler: Callable[[int, FrameType | None], object] | None = None
        self._stopping: asyncio.Task[None] | None = None
        tag_output(self._later)
        atexit.register(flush_all_output)
        follow_into_threads()
        set_up_logging()
        self._application = Application()
        self._server = RuntimeServer(settings, self._workers, self._load)
        warm_up()
        listener = open_listener(settings.host, settings.port)
        self._port = listener.getsockname()[1]
        self._listening = self._loop.run_until_complete(self._server.listen(listener))

    def run(self) -> None:
        threading.Thread(target=self._loop.run_forever, name="isomer-server", daemon=True).start()
        signal.signal(signal.SIGTERM, self._on_sigterm)
        # `multiprocessing` ends its children with this signal.
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
        print(f"{LISTENING_PREFIX}{self._port}")
        self._workers.serve_on_main()
        if self._functions_own_handler:
            self._functions_own_handler(signal.SIGTERM, None)

    def _load(self, specialization: Specialization) -> Function:
        try:
            return load_function(specialization, self._application)
        finally:
            # A handler that the code has set is heard once the calls have ended.
            handler = signal.signal(signal.SIGTERM, self._on_sigterm)
            if callable(handler) and handler != self._on_sigterm:
                self._functions_own_handler = handler

    def _later(self, seconds: float, work: Callable[[], None]) -> None:
        self._loop.call_soon_threadsafe(self._loop.call_later, seconds, work)

    def _on_sigterm(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._begin_stop)

    def _begin_stop(self) -> None:
        self._stopping = self._stopping or self._loop.create_task(self._stop())

    async def _stop(self) -> None:
        await self._server.drain()
        if self._workers.is_main_idle:
            self._workers.release_main()
            await asyncio.sleep(EXIT_SECONDS)
        flush_all_output()
        os._exit(0)
