"""A function that does what the first segment of its path names."""

import asyncio
import atexit
import glob
import logging
import os
import pathlib
import signal
import sqlite3
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from flask import Response, current_app, request, send_file

import isomer

database = sqlite3.connect(":memory:")
gates: defaultdict[str, threading.Event] = defaultdict(threading.Event)
signal.signal(signal.SIGTERM, lambda *_: print("heard SIGTERM"))
atexit.register(print, "exiting")


def main(*socket: Any) -> Any:
    return chat(*socket) if socket else globals()[request.path.split("/")[1] or "echo"]()


def echo() -> Any:
    return {
        "method": request.method,
        "path": request.path,
        "query": request.args.to_dict(),
        "headers": dict(request.headers),
        "body": request.get_data().hex(),
    }


def form() -> Any:
    return {"size": len(request.form["text"])}


def answer() -> Any:
    return eval(request.args["with"], {"Response": Response, "send_file": send_file, "sys": sys, "isomer": isomer})


def later() -> Any:
    return current_app.ensure_sync(_sleep)()


async def _sleep() -> str:
    await asyncio.sleep(0)
    return request.path


def wait_for(path: str) -> str:
    """A test opens the gate by making the file."""
    print(f"waiting for {path}")
    while not os.path.exists(path):
        gates[path].wait(0.02)
    return "opened"


def held() -> Any:
    return wait_for(request.args["gate"])


def stream() -> Any:
    def chunks(gate: str) -> Iterator[str]:
        try:
            yield "first;"
            yield wait_for(gate)
            while gate.endswith("endless"):
                yield "more"
            assert not gate.endswith("broken"), "the stream broke"
        finally:
            print("stream closed")

    return chunks(request.args["gate"])


def background() -> Any:
    isomer.wait_until(lambda: print(wait_for(request.args["gate"]), "in the background"))
    return "accepted"


def spin() -> Any:
    print("spinning")
    while not os.path.exists(request.args["gate"]):
        sum(range(10_000))
    return "done"


def query() -> Any:
    return str(database.execute("select 7").fetchone()[0])


def talk() -> Any:
    print("one\ntwo", end="")
    print(" ends")
    sys.stderr.buffer.write("bytes é\n".encode())
    current_app.logger.debug("from the app")
    logging.getLogger("library").info("from a library")
    thread = threading.Thread(target=print, args=("from a thread",))
    thread.start()
    thread.join()
    with ThreadPoolExecutor() as pool:
        pool.submit(print, "from a pool")
    print("unfinished", end="")
    return ""


def secret() -> Any:
    folder = pathlib.Path("/secrets/shop/db")
    with open("/secrets/shop/db/password") as file:
        found = [file.read(), (folder / "password").read_text(), os.listdir(folder), folder.is_dir()]
    return [*found, len(glob.glob("/configs/*/*/*")), os.path.exists("/secrets/shop/other")]


def variables() -> Any:
    return dict(os.environ)


def chat(ws: Any, clients: Any) -> None:
    while (message := ws.receive()) is not None:
        assert message != "fail", "the chat broke"
        for client in clients:
            client.send(message)
