"""Tells routers when calls are over, so that they can time by their own clocks what goes on after an answer."""

import asyncio

from ..connection import Exchange

MAX_LINE = 64


class Followers:
    def __init__(self) -> None:
        self._calls: dict[str, asyncio.Queue[str] | None] = {}
        """Every call that is not over, with the outbox of the router that has asked about it."""

    def track(self, call_id: str) -> None:
        if call_id:
            self._calls.setdefault(call_id, None)

    def forget(self, call_id: str) -> None:
        if outbox := self._calls.pop(call_id, None):
            outbox.put_nowait(call_id)

    async def serve(self, exchange: Exchange) -> None:
        outbox: asyncio.Queue[str] = asyncio.Queue()
        await exchange.send_head(200, [])
        writing = asyncio.create_task(_write(outbox, exchange))
        partial_line = ""
        try:
            while (message := await exchange.receive())["type"] == "http.request":
                *call_ids, partial_line = (partial_line + message["body"].decode("latin-1")).split("\n")
                partial_line = partial_line[:MAX_LINE]
                # The call itself came by another connection, which may be read later in this same turn.
                await asyncio.sleep(0)
                for call_id in call_ids:
                    if call_id in self._calls:
                        self._calls[call_id] = outbox
                    else:
                        await exchange.send_body(f"{call_id}\n".encode("latin-1"), more=True)
        finally:
            writing.cancel()


async def _write(outbox: asyncio.Queue[str], exchange: Exchange) -> None:
    while True:
        await exchange.send_body(f"{await outbox.get()}\n".encode("latin-1"), more=True)
