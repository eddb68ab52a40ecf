"""Keep-alive connections to one of the platform's services."""

import http.client
import os
import socket
import time
from collections import deque
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from .answer import Answer
from .errors import invalid

# Well under any server's patience with an idle connection, so that none is closed just as it is used.
MAX_IDLE_SECONDS = 2
MAX_IDLE_CONNECTIONS = 64
MAX_REPLY_BYTES = 32 * 2**20
READ_BYTES = 256 * 1024

Trouble = Literal["unreachable", "timeout", "too-large"]


class Outgoing(NamedTuple):
    method: str
    path: str
    headers: list[tuple[str, str]]
    body: bytes | None = None


class NoReplyError(Exception):
    def __init__(self, trouble: Trouble, detail: str, *, was_sent: bool) -> None:
        super().__init__(detail)
        self.trouble = trouble
        self.was_sent = was_sent
        """The service may have had the request."""


class Connections:
    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._idle: deque[tuple[http.client.HTTPConnection, float]] = deque(maxlen=MAX_IDLE_CONNECTIONS)
        os.register_at_fork(after_in_child=self._idle.clear)

    def send(self, outgoing: Outgoing, timeout_seconds: float, *, repeatable: bool = False) -> Answer:
        """`repeatable` says that sending it twice does no harm."""
        try:
            return self._exchange(self._take_idle() or self._open(), outgoing, timeout_seconds)
        except NoReplyError as error:
            if not repeatable or error.trouble != "unreachable":
                raise
        return self._exchange(self._open(), outgoing, timeout_seconds)

    def _open(self) -> http.client.HTTPConnection:
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        return kind(self._url.netloc)

    def _take_idle(self) -> http.client.HTTPConnection | None:
        while True:
            try:
                connection, since = self._idle.pop()
            except IndexError:
                return None
            if time.monotonic() - since < MAX_IDLE_SECONDS and _is_quiet(connection.sock):
                return connection
            connection.close()

    def _exchange(self, connection: http.client.HTTPConnection, outgoing: Outgoing, seconds: float) -> Answer:
        deadline = time.monotonic() + seconds
        was_sent = False
        try:
            self._write_head(connection, outgoing)
            connection.timeout = seconds
            if connection.sock is None:
                connection.connect()
            was_sent = True
            answer = _converse(connection, outgoing.body, deadline)
        except BaseException as error:
            connection.close()
            if isinstance(error, TimeoutError):
                raise NoReplyError("timeout", f"no answer in {seconds} s", was_sent=was_sent) from None
            if isinstance(error, OSError | http.client.HTTPException):
                raise NoReplyError("unreachable", str(error) or type(error).__name__, was_sent=was_sent) from None
            raise
        if connection.sock is not None:
            self._idle.append((connection, time.monotonic()))
        return answer

    def _write_head(self, connection: http.client.HTTPConnection, outgoing: Outgoing) -> None:
        """Only into a buffer, so that a bad request is never partly sent."""
        try:
            connection.putrequest(
                outgoing.method, self._url.path.rstrip("/") + outgoing.path, skip_accept_encoding=True
            )
            for name, value in outgoing.headers:
                connection.putheader(name, value)
            if outgoing.body is not None or outgoing.method not in ("GET", "HEAD"):
                connection.putheader("content-length", str(len(outgoing.body or b"")))
        except (ValueError, http.client.InvalidURL) as error:
            raise invalid(f"The request cannot be sent: {error}") from None


def _is_quiet(sock: socket.socket) -> bool:
    """An idle connection has something to read only if the service has closed it."""
    sock.setblocking(False)
    try:
        socket.socket.recv(sock, 1, socket.MSG_PEEK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _converse(connection: http.client.HTTPConnection, body: bytes | None, deadline: float) -> Answer:
    sock = connection.sock

    def allow_the_rest() -> None:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        sock.settimeout(seconds)

    allow_the_rest()
    try:
        connection.endheaders(body)
    except ConnectionError:
        # A service that refuses a large body may have answered before it hung up.
        if not body:
            raise
    allow_the_rest()
    received = bytearray()
    with connection.getresponse() as response:
        while chunk := response.read1(READ_BYTES):
            received += chunk
            if len(received) > MAX_REPLY_BYTES:
                raise NoReplyError("too-large", f"an answer of over {MAX_REPLY_BYTES // 2**20} MiB", was_sent=True)
            if not response.isclosed():
                allow_the_rest()
        if response.length:
            raise NoReplyError("unreachable", "the answer was cut short", was_sent=True)
        return Answer(response.status, response.getheaders(), bytes(received))
