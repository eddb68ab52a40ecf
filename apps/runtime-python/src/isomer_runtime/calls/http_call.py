"""Runs an admitted request: reads the body, calls the function on a thread, and sends what it gives."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any

from ..application import IS_SETTLED, report_failure
from ..connection import BodyTooLargeError, Exchange
from ..protocol import LINGERS_HEADER
from .call import Call
from .instance import Instance
from .wsgi import Head, environ_of, head_of

_FAILED = Head(500, [(b"content-type", b"text/plain; charset=utf-8"), (b"content-length", b"21")], 21)


class HttpCall:
    def __init__(self, instance: Instance, call: Call, exchange: Exchange) -> None:
        self._instance = instance
        self._call = call
        self._exchange = exchange
        self._head = _FAILED
        self._has_sent_head = False
        self._is_streamed = False

    async def serve(self) -> None:
        connection, limit = self._exchange.connection, self._instance.function.body_limit
        on_lost = connection.on_lost = self._call.disconnected
        try:
            body = await self._exchange.read_body(limit)
            if body is not None:
                await self._answer(environ_of(self._exchange, body))
        except BodyTooLargeError:
            await self._exchange.reply(413, f"The request body is over {limit} bytes. Raise BODY_PARSER_LIMIT.")
        finally:
            # The connection may be on its next call by now.
            if connection.on_lost is on_lost:
                connection.on_lost = None
            self._call.finish()

    async def _answer(self, environ: dict[str, Any]) -> None:
        rest = await self._call.run(lambda: self._run_function(environ))
        if not self._call.is_connected:
            return
        if rest is not None:
            await self._send(rest, is_last=True)
        elif self._has_sent_head:
            self._exchange.connection.cut()
        else:
            self._head = _FAILED
            await self._send(b"Internal server error", is_last=True)

    async def _send(self, chunk: bytes, *, is_last: bool) -> None:
        if not self._has_sent_head:
            self._has_sent_head = True
            # A stream's code is still running, and may go on after its last byte.
            lingers = self._call.scope.call_id and (self._call.background or self._is_streamed)
            notice = [(LINGERS_HEADER.encode(), b"1")] if lingers else []
            await self._exchange.send_head(self._head.status, self._head.headers + notice)
        await self._exchange.send_body(chunk, more=not is_last)

    async def _send_early(self, chunk: bytes, *, is_last: bool) -> None:
        await self._send(chunk, is_last=is_last)
        if is_last:
            self._call.answered()

    # The rest runs on the function's thread.

    def _run_function(self, environ: dict[str, Any]) -> bytes | None:
        """Returns the end of the body, which leaves only once this thread is free again; None after a failure."""
        try:
            chunks = self._instance.function.application(environ, self._start_response)
            try:
                return self._whole(chunks) if environ.get(IS_SETTLED) else self._stream(chunks)
            finally:
                if hasattr(chunks, "close"):
                    chunks.close()
        except BaseException as error:
            report_failure(error)
            return None

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: object) -> Callable[[bytes], None]:
        self._head = head_of(self._exchange.method, status, headers)
        return _refuse_write

    def _whole(self, chunks: Iterable[bytes]) -> bytes:
        body = b"".join(chunks)
        self._check_length(len(body), is_final=True)
        return body

    def _stream(self, chunks: Iterable[bytes]) -> bytes:
        self._is_streamed = True
        size = 0
        for chunk in chunks:
            if not isinstance(chunk, bytes | bytearray | memoryview):
                raise TypeError(f"A streamed answer yields strings or bytes, not {type(chunk).__name__}.")
            size += len(chunk)
            self._check_length(size, is_final=False)
            if self._call.is_connected:
                self._hand_over(bytes(chunk), is_last=size == self._head.length)
            if self._call.is_abandoned:
                return b""
        self._check_length(size, is_final=True)
        if self._call.is_connected:
            self._hand_over(b"", is_last=True)
        return b""

    def _hand_over(self, chunk: bytes, *, is_last: bool) -> None:
        """Waits until the connection has room, so that a slow caller slows the function."""
        asyncio.run_coroutine_threadsafe(self._send_early(chunk, is_last=is_last), self._instance.loop).result()

    def _check_length(self, size: int, *, is_final: bool) -> None:
        declared = self._head.length
        if declared is not None and (size > declared or (is_final and size < declared)):
            raise ValueError(f"The answer's Content-Length is {declared}, but its body has {size} bytes.")


def _refuse_write(_: bytes) -> None:
    raise NotImplementedError("Return the body from the WSGI application; this server has no write().")
