"""The runtime's one listener: it tells the platform's requests from calls, and admits or refuses each call."""

import asyncio
import hmac
import json
import socket
import sys
from collections.abc import Callable

from uvicorn.config import Config
from uvicorn.protocols.websockets.wsproto_impl import WSProtocol
from uvicorn.server import ServerState

from . import protocol
from .calls.http_call import HttpCall
from .calls.instance import Instance
from .calls.sockets import Clients, serve_socket
from .calls.workers import Workers
from .connection import BodyTooLargeError, Connection, Exchange, Message, Receive, Send
from .load.function import Function
from .settings import Settings
from .specialization import NEEDS, Specialization, parse_specialization, version_one

BACKLOG = 4096
# Far above the variables that any process can be given.
MAX_SPECIALIZATION_BYTES = 32 * 2**20
PING_SECONDS = 60
# At a stop, how long callers have to read the ends of their answers.
LAST_BYTES_SECONDS = 10
# In a pod, only its own fetcher. A service mesh passes outside requests on from 127.0.0.6.
LOCAL_PEERS = ("127.0.0.1", "::ffff:127.0.0.1", "::1")

_SPECIALIZE_PATHS = (protocol.SPECIALIZE_V1_PATH, protocol.SPECIALIZE_V2_PATH)
_REFUSALS = {
    "busy": "This instance is running as many calls as it may.",
    "gone": "This instance takes no calls for this function.",
}


class RuntimeServer:
    def __init__(self, settings: Settings, workers: Workers, load: Callable[[Specialization], Function]) -> None:
        """`load` is run on the main thread."""
        self._settings = settings
        self._workers = workers
        self._load = load
        self._instance: Instance | None = None
        self._clients = Clients()
        self._is_claimed = False
        self._is_stopping = False
        self._state = ServerState()
        self._config = Config(
            self._route,
            interface="asgi3",
            http=Connection,
            ws=WSProtocol,
            ws_ping_interval=PING_SECONDS,
            ws_ping_timeout=PING_SECONDS,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            workers=1,
        )
        self._config.load()

    async def listen(self, listener: socket.socket) -> asyncio.Server:
        return await asyncio.get_running_loop().create_server(self._connect, sock=listener, backlog=BACKLOG)

    async def drain(self) -> None:
        """Keeps listening: a refusal tells the router that the call did not start, which a closed connection cannot."""
        self._is_stopping = True
        if self._instance:
            await self._instance.drain()
        for _ in range(LAST_BYTES_SECONDS * 100):
            await asyncio.sleep(0.01)
            if not any(each.transport.get_write_buffer_size() for each in self._state.connections):
                return

    def _connect(self) -> Connection:
        connection = Connection(self._config, self._state, {})
        connection.until_unstuck = self._until_unstuck
        return connection

    async def _until_unstuck(self) -> None:
        if self._instance:
            await self._instance.until_unstuck()

    async def _route(self, scope: Message, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        method, path = "" if exchange.is_socket else exchange.method, scope["path"]
        if method == "POST" and path in _SPECIALIZE_PATHS and self._may_control(exchange):
            await self._specialize(exchange)
        elif method == "GET" and path == protocol.PROBE_PATH and self._has_token(exchange):
            await self._until_unstuck()
            await exchange.reply(204)
        elif method == "GET" and path == "/healthz" and protocol.CALL_ID_HEADER not in exchange.headers:
            await exchange.reply(200)
        elif method and self._instance and protocol.FOLLOW_HEADER in exchange.headers:
            await self._instance.followers.serve(exchange)
        else:
            await self._call(exchange)

    async def _call(self, exchange: Exchange) -> None:
        instance = None if self._is_stopping else self._instance
        call = instance.admit(exchange.headers, is_socket=exchange.is_socket) if instance else "gone"
        if isinstance(call, str):
            await exchange.reply(503, _REFUSALS[call], {protocol.REFUSED_HEADER: call})
        elif instance and exchange.is_socket:
            await serve_socket(instance, call, exchange, self._clients)
        elif instance:
            await HttpCall(instance, call, exchange).serve()

    def _has_token(self, exchange: Exchange) -> bool:
        token, given = self._settings.control_token, exchange.headers.get(protocol.CONTROL_HEADER, "")
        return token is not None and hmac.compare_digest(token.encode(), given.encode("latin-1"))

    def _may_control(self, exchange: Exchange) -> bool:
        if self._settings.control_token is None:
            return (exchange.scope["client"] or ("",))[0] in LOCAL_PEERS
        return self._has_token(exchange)

    async def _specialize(self, exchange: Exchange) -> None:
        try:
            body = await exchange.read_body(MAX_SPECIALIZATION_BYTES)
        except BodyTooLargeError:
            return await exchange.reply(413, f"The body is over {MAX_SPECIALIZATION_BYTES} bytes.")
        if body is None:
            return None
        is_version_one = exchange.scope["path"] == protocol.SPECIALIZE_V1_PATH
        terms = version_one(self._settings) if is_version_one else parse_specialization(body)
        if terms is None:
            return await exchange.reply(400, NEEDS)
        if self._instance and self._instance.terms == terms:
            return await exchange.reply(200)
        if self._is_claimed:
            return await exchange.reply(400, "This runtime has been specialized already.")
        self._is_claimed = True
        try:
            function = await self._workers.run(lambda: self._load(terms))
        except Exception as error:
            self._is_claimed = False
            print(f"The function could not be loaded: {error}", file=sys.stderr)
            return await exchange.reply(500, json.dumps({"message": str(error)}), {"content-type": "application/json"})
        self._config.ws_max_size = function.body_limit
        self._instance = Instance(function, terms, self._workers)
        return await exchange.reply(200)


def open_listener(host: str | None, port: int) -> socket.socket:
    is_dual = host is None and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if is_dual or ":" in (host or "") else socket.AF_INET
    listener = socket.create_server((host or "", port), family=family, backlog=BACKLOG, dualstack_ipv6=is_dual)
    # Connections inherit this, which asyncio sets only on the listeners that it opens itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
