"""Runs the real runtime as a process, and speaks to it as the executor and the router do."""

import http.client
import json
import os
import socket
import subprocess
import sys
import textwrap
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from isomer_runtime.protocol import CONTROL_HEADER, LISTENING_PREFIX

SOURCE = Path(__file__).parent.parent / "src"
CONTROL = {CONTROL_HEADER: "the-token"}
CALL_ID = "0193b1a0-0000-7000-8000-000000000001"
PATIENCE_SECONDS = 30


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.005)


def write_files(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return folder


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        assert self.status == 200, self.body
        return json.loads(self.body)

    @property
    def refusal(self) -> str | None:
        return self.headers["x-isomer-refused"]


def read_until(connection: socket.socket, end: bytes) -> bytes:
    received = b""
    while not received.endswith(end):
        byte = connection.recv(1)
        assert byte, f"The connection ended after {received!r}."
        received += byte
    return received


class Runtime:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lines: list[str] = []
        variables = {
            "RUNTIME_HOST": "127.0.0.1",
            "RUNTIME_PORT": "0",
            "USERFUNCVOL": str(folder),
            "ISOMER_CONTROL_TOKEN": CONTROL[CONTROL_HEADER],
            "ISOMER_SECRETS_DIR": str(folder / "secrets"),
            "ISOMER_CONFIGS_DIR": str(folder / "configs"),
            "PATH": os.environ["PATH"],
        }
        self.process = subprocess.Popen(
            [sys.executable, SOURCE], env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert self.process.stdout
        first = self.process.stdout.readline()
        assert first.startswith(LISTENING_PREFIX), first + self.process.stdout.read()
        self.port = int(first.removeprefix(LISTENING_PREFIX))
        self._reader = threading.Thread(target=self._read, args=(self.process.stdout,))
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.wait()
        print("\n".join(self.lines))

    def wait(self) -> int:
        code = self.process.wait(PATIENCE_SECONDS)
        self._reader.join()
        return code

    def _read(self, output: IO[str]) -> None:
        with output:
            for line in output:
                self.lines.append(line.removesuffix("\n"))

    def logged(self, text: str) -> None:
        eventually(lambda: any(text in line for line in self.lines))

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def call(self, path: str = "/", method: str = "GET", body: Any = None, headers: Any = None) -> Reply:
        connection = self.connect()
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def send(self, request_line: str, *headers: str, body: bytes = b"") -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS)
        connection.sendall("\r\n".join([f"{request_line} HTTP/1.1", "host: test", *headers, "", ""]).encode() + body)
        return connection

    def specialize(self, path: Path, entry_point: str = "", **terms: object) -> Reply:
        request = {
            "filepath": str(path),
            "functionName": entry_point,
            "FunctionMetadata": {"uid": "own"},
            "isomer": {"slots": 100, "timeoutSeconds": 60, **terms},
        }
        return self.call("/v2/specialize", "POST", json.dumps(request), CONTROL)

    def load(self, fixture: str, **terms: object) -> None:
        reply = self.specialize(Path(__file__).parent / "functions" / fixture, **terms)  # type: ignore[arg-type]
        assert reply.status == 200, reply.body
