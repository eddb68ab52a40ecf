"""Calls the function once for each WebSocket, with the socket and the list of all that are open."""

import asyncio
import contextlib
from collections.abc import Coroutine, Iterator
from typing import Any, TypeVar

from ..application import report_failure
from ..connection import Exchange
from .call import Call
from .instance import Instance
from .wsgi import environ_of

T = TypeVar("T")

NORMAL, GOING_AWAY, INTERNAL_ERROR = 1000, 1001, 1011
# With this many waiting for the function, the socket is read no further.
MAX_UNREAD_MESSAGES = 16


class WebSocket:
    """The function's side, with the members of the gevent-ws socket that Fission gives. Any thread may use it."""

    def __init__(self, exchange: Exchange) -> None:
        self.closed = False
        self._exchange = exchange
        self._loop = asyncio.get_running_loop()
        self._unread: list[str | bytes] = []
        self._changed = asyncio.Condition()

    def send(self, message: str | bytes) -> None:
        """Does nothing on a closed socket, so that one client's leaving cannot break a broadcast."""
        if not isinstance(message, str | bytes | bytearray | memoryview):
            raise TypeError(f"A message is a string or bytes, not {type(message).__name__}.")
        content = {"text": message} if isinstance(message, str) else {"bytes": bytes(message)}
        self._on_loop(self._send({"type": "websocket.send", **content}))

    def receive(self) -> str | bytes | None:
        """Waits for a message. None once the socket has closed."""
        return self._on_loop(self._take(wait=True))

    def receive_nowait(self) -> str | bytes | None:
        return self._on_loop(self._take(wait=False))

    def close(self, code: int = NORMAL, reason: str = "") -> None:
        self._on_loop(self.shut(code, reason))

    async def shut(self, code: int, reason: str = "") -> None:
        await self._send({"type": "websocket.close", "code": code, "reason": reason})
        await self._mark_closed()

    async def read(self) -> None:
        while (message := await self._exchange.receive())["type"] == "websocket.receive":
            async with self._changed:
                self._unread.append(message["text"] if "text" in message else message["bytes"])
                self._changed.notify_all()
                await self._changed.wait_for(lambda: len(self._unread) < MAX_UNREAD_MESSAGES or self.closed)
        await self._mark_closed()

    def _on_loop(self, work: Coroutine[None, None, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _send(self, message: dict[str, Any]) -> None:
        if self.closed:
            return
        try:
            await self._exchange.send(message)
        except (OSError, RuntimeError):
            # Uvicorn's two ways to say that the peer has left, or that it has closed the socket itself.
            await self._mark_closed()

    async def _take(self, *, wait: bool) -> str | bytes | None:
        async with self._changed:
            await self._changed.wait_for(lambda: self._unread or self.closed or not wait)
            self._changed.notify_all()
            return self._unread.pop(0) if self._unread else None

    async def _mark_closed(self) -> None:
        self.closed = True
        async with self._changed:
            self._changed.notify_all()


class Clients:
    """The open sockets. A loop over it sees those of one moment, whichever come and go meanwhile."""

    def __init__(self) -> None:
        self.sockets: tuple[WebSocket, ...] = ()

    def __len__(self) -> int:
        return len(self.sockets)

    def __iter__(self) -> Iterator[WebSocket]:
        return iter(self.sockets)

    def __getitem__(self, index: int) -> WebSocket:
        return self.sockets[index]


async def serve_socket(instance: Instance, call: Call, exchange: Exchange, clients: Clients) -> None:
    application = instance.function.application
    socket = WebSocket(exchange)

    def run_function() -> int:
        try:
            with application.request_context(environ_of(exchange, b"")):
                application.ensure_sync(application.handler)(socket, clients)
        except BaseException as error:
            report_failure(error)
            return INTERNAL_ERROR
        return NORMAL

    def on_closed(_: object) -> None:
        clients.sockets = tuple(other for other in clients.sockets if other is not socket)
        # The router counts the call as ended, and may send the next before the function has noticed.
        call.release_slot()
        call.disconnected()

    try:
        if not instance.function.takes_socket:
            return await exchange.reply(400, "This function takes no WebSocket. Define it as main(ws, clients).")
        await exchange.receive()
        with contextlib.suppress(OSError):
            await exchange.send({"type": "websocket.accept"})
        clients.sockets += (socket,)
        reading = asyncio.create_task(socket.read())
        reading.add_done_callback(on_closed)
        call.on_stop = lambda: asyncio.create_task(socket.shut(GOING_AWAY))
        await socket.shut(await call.run(run_function))
        reading.cancel()
    finally:
        call.finish()
