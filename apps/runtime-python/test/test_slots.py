"""Admitting calls, and what goes on when their callers do not."""

import select
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest
from wsproto import ConnectionType, WSConnection, events

from harness import CALL_ID, CONTROL, PATIENCE_SECONDS, Runtime, eventually, read_until, write_files


@pytest.fixture(scope="module")
def single(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runtime]:
    with Runtime(tmp_path_factory.mktemp("slots")) as started:
        started.load("by_path.py", slots=1)
        yield started


def hold(runtime: Runtime, gate: Path) -> socket.socket:
    connection = runtime.send(f"GET /held?gate={gate}")
    runtime.logged(f"waiting for {gate}")
    return connection


class Client:
    def __init__(self, runtime: Runtime) -> None:
        self.socket = socket.create_connection(("127.0.0.1", runtime.port), PATIENCE_SECONDS)
        self._protocol = WSConnection(ConnectionType.CLIENT)
        self.send(events.Request("test", "/"))
        self.opening = self.next()

    def send(self, event: events.Event) -> None:
        self.socket.sendall(self._protocol.send(event))

    def next(self) -> events.Event:
        while not (event := next(self._protocol.events(), None)):
            self._protocol.receive_data(self.socket.recv(4096) or None)
        return event

    def close_code(self) -> int:
        event = self.next()
        self.socket.close()
        assert isinstance(event, events.CloseConnection)
        return event.code


def test_calls_in_turn_are_never_refused_and_keep_the_loading_thread(single: Runtime) -> None:
    assert {single.call("/query").body for _ in range(100)} == {b"7"}


def test_a_full_instance_refuses_before_any_receipt(single: Runtime, tmp_path: Path) -> None:
    with hold(single, tmp_path / "gate") as held:
        with single.send("POST /", "x-isomer-receipt: 1", "expect: 100-continue", "content-length: 5") as refused:
            head = read_until(refused, b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 503")
        assert b"x-isomer-refused: busy" in head
        opening = Client(single).opening
        assert isinstance(opening, events.RejectConnection)
        assert (b"x-isomer-refused", b"busy") in opening.headers
        (tmp_path / "gate").touch()
        read_until(held, b"opened")
    assert single.call(headers={"x-fission-function-uid": "own"}).status == 200
    assert single.call(headers={"x-fission-function-uid": "another"}).refusal == "gone"


def test_after_a_hang_up_the_slot_is_free_once_the_function_returns(single: Runtime, tmp_path: Path) -> None:
    hold(single, tmp_path / "gate").close()
    assert single.call().refusal == "busy"
    (tmp_path / "gate").touch()
    eventually(lambda: single.call().status == 200)


def test_with_one_slot_probes_wait_for_a_call_that_only_waits(single: Runtime, tmp_path: Path) -> None:
    hold(single, tmp_path / "gate").close()
    single.call("/healthz")
    with single.send("GET /probe", "x-isomer-control: the-token") as probe:
        assert select.select([probe], [], [], 0.25)[0] == []
        (tmp_path / "gate").touch()
        assert read_until(probe, b"\r\n").startswith(b"HTTP/1.1 204")
    eventually(lambda: single.call("/query").body == b"7")


def test_probes_wait_while_an_abandoned_call_computes(runtime: Runtime, tmp_path: Path) -> None:
    runtime.load("by_path.py")
    hold(runtime, tmp_path / "never").close()
    with runtime.send(f"GET /spin?gate={tmp_path}/gate"):
        runtime.logged("spinning")
        assert runtime.call("/probe", headers=CONTROL).status == 204
    runtime.call("/healthz")
    with runtime.send("GET /probe", "x-isomer-control: the-token") as probe, runtime.send("\0") as fetchers:
        assert select.select([probe, fetchers], [], [], 0.25)[0] == []
        (tmp_path / "gate").touch()
        assert read_until(probe, b"\r\n").startswith(b"HTTP/1.1 204")
        assert read_until(fetchers, b"\r\n").startswith(b"HTTP/1.1 400")


def test_a_router_hears_when_later_work_is_over(single: Runtime, tmp_path: Path) -> None:
    tagged = {"x-isomer-call-id": CALL_ID}
    assert single.call(headers=tagged).headers["x-isomer-lingers"] is None
    assert single.call(f"/background?gate={tmp_path}/gate", headers=tagged).headers["x-isomer-lingers"] == "1"
    assert single.call().status == 200
    ids = f"{CALL_ID}\nunknown\n".encode()
    asking = b"%x\r\n%s\r\n" % (len(ids), ids)
    with single.send("POST /", "x-isomer-follow: 1", "transfer-encoding: chunked", body=asking) as following:
        assert CALL_ID.encode() not in read_until(following, b"unknown\n")
        (tmp_path / "gate").touch()
        read_until(following, f"{CALL_ID}\n".encode())
    single.logged(f"[call {CALL_ID}] opened in the background")


def test_the_timeout_frees_a_slot_and_ends_a_stop(runtime: Runtime, tmp_path: Path) -> None:
    runtime.load("by_path.py", slots=1, timeoutSeconds=0.2)
    with hold(runtime, tmp_path / "never"):
        eventually(lambda: runtime.call().status == 200)
        client = Client(runtime)
        runtime.process.terminate()
        assert client.close_code() == 1001
        assert runtime.wait() == 0


def test_a_stop_refuses_new_calls_and_finishes_the_others(runtime: Runtime, tmp_path: Path) -> None:
    runtime.load("by_path.py")
    first, second = Client(runtime), Client(runtime)
    for message in (events.TextMessage("é"), events.BytesMessage(bytearray(b"\xff"))):
        second.send(message)
        assert [first.next(), second.next()] == [message, message]
    first.socket.close()
    second.send(events.TextMessage("fail"))
    assert second.close_code() == 1011

    runtime.call(f"/background?gate={tmp_path}/later")
    with hold(runtime, tmp_path / "gate") as held:
        runtime.process.terminate()
        eventually(lambda: runtime.call().refusal == "gone")
        (tmp_path / "gate").touch()
        read_until(held, b"opened")
    assert runtime.call().refusal == "gone"
    (tmp_path / "later").touch()
    assert runtime.wait() == 0
    assert runtime.lines[-3:] == ["opened in the background", "heard SIGTERM", "exiting"]


def test_once_only(runtime: Runtime) -> None:
    write_files(runtime.folder, {"code": "async def main(): return 'once'"})
    runtime.specialize(runtime.folder / "code", onceOnly=True)
    assert runtime.call().body == b"once"
    assert runtime.call().refusal == "gone"
