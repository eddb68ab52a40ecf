"""What the runtime needs from a connection beyond ASGI, and one request on it."""

import functools
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from werkzeug.http import http_date

from .protocol import RECEIPT_HEADER

# A caller's 64 KiB, and room for what the router adds, which includes a second copy of the URL.
MAX_HEAD_BYTES = 144 * 1024

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
HeaderList = list[tuple[bytes, bytes]]

_RECEIPT = RECEIPT_HEADER.encode()


class Connection(HttpToolsProtocol):
    """Uvicorn's HTTP/1.1, with receipts, a bound on the head, and word of a hang-up."""

    until_unstuck: Callable[[], Coroutine[None, None, None]]
    on_lost: Callable[[], None] | None = None
    _head_bytes: int | None = None

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self.on_lost:
            self.on_lost()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                super().send_400_response(f"The request's headers are over {MAX_HEAD_BYTES // 1024} KiB.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0
        self.scope["state"] = {"connection": self}

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        # Uvicorn then sends `100 Continue` when the body is first asked for, which is once the call is admitted.
        self.expect_100_continue |= any(name == _RECEIPT for name, _ in self.headers)
        super().on_headers_complete()

    def send_400_response(self, msg: str) -> None:
        """A malformed request is how a pod's fetcher probes a runtime."""
        self.flow.pause_reading()
        reply = super().send_400_response
        waiting = self.loop.create_task(self.until_unstuck())
        self.tasks.add(waiting)
        waiting.add_done_callback(self.tasks.discard)
        waiting.add_done_callback(lambda _: self.transport.is_closing() or reply(msg))

    def timeout_keep_alive_handler(self) -> None:
        """The router owns this limit. A connection closed from this side could race with a call."""

    def cut(self) -> None:
        """Once the head is out, only this says "failed". What has been written still arrives."""
        self.cycle.disconnected = True
        self.transport.close()


@functools.lru_cache(maxsize=1)
def _date_at(second: int) -> bytes:
    return http_date(second).encode()


class BodyTooLargeError(Exception):
    pass


class Exchange:
    """A request, or the opening of a WebSocket, and its answer."""

    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.receive = receive
        self.send = send
        self.is_socket: bool = scope["type"] == "websocket"
        self.method: str = scope.get("method", "GET")
        self.headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
            if name in self.headers:
                value = f"{self.headers[name]}{'; ' if name == 'cookie' else ', '}{value}"
            self.headers[name] = value
        self._kind = "websocket.http.response" if self.is_socket else "http.response"
        self._awaits_continue = self.headers.get("expect", "").lower() == "100-continue"

    @property
    def connection(self) -> Connection:
        connection: Connection = self.scope["state"]["connection"]
        return connection

    async def read_body(self, limit: int) -> bytes | None:
        """None if the caller has left."""
        if int(self.headers.get("content-length", 0)) > limit:
            raise BodyTooLargeError
        self._awaits_continue = False
        chunks, size = [], 0
        while (message := await self.receive())["type"] == "http.request":
            chunks.append(message["body"])
            size += len(message["body"])
            if size > limit:
                raise BodyTooLargeError
            if not message["more_body"]:
                return b"".join(chunks)
        return None

    async def send_head(self, status: int, headers: HeaderList) -> None:
        if not any(name == b"date" for name, _ in headers):
            headers = [*headers, (b"date", _date_at(int(time.time())))]
        await self.send({"type": f"{self._kind}.start", "status": status, "headers": headers})

    async def send_body(self, body: bytes, *, more: bool = False) -> None:
        await self.send({"type": f"{self._kind}.body", "body": body, "more_body": more})

    async def reply(self, status: int, text: str = "", extra: dict[str, str] | None = None) -> None:
        """An answer from the runtime itself. Uvicorn reads past what is left of the request."""
        body = text.encode(errors="backslashreplace")
        fields = (
            {"content-type": "text/plain; charset=utf-8", "content-length": str(len(body))} if status != 204 else {}
        )
        if self._awaits_continue:
            # There is no telling whether the body will still come.
            fields["connection"] = "close"
        await self.send_head(
            status, [(name.encode(), value.encode()) for name, value in (fields | (extra or {})).items()]
        )
        await self.send_body(body)
