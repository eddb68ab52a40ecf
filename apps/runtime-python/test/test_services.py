"""What the real services cannot be made to do. e2e/standalone/python.test.ts uses the real ones."""

import socket
import socketserver
import threading
from collections.abc import Callable, Iterator

import pytest

import isomer
from harness import read_until
from isomer_runtime.calls.scope import Scope, run_in
from isomer_runtime.services import connections, granted
from isomer_runtime.specialization import Specialization

HANG_UP, SILENCE = b"", b"..."


def reply(status: int, body: str = "", header: str = "x-fission-state-version: 1") -> bytes:
    return f"HTTP/1.1 {status} X\r\n{header}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


class Stub(socketserver.ThreadingTCPServer):
    """Gives its replies in turn, and notes each request's head."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Conversation)
        self.replies: list[bytes] = []
        self.heads: list[str] = []
        self.connections = 0


class Conversation(socketserver.BaseRequestHandler):
    server: Stub

    def handle(self) -> None:
        self.server.connections += 1
        while self.request.recv(1, socket.MSG_PEEK):
            head = read_until(self.request, b"\r\n\r\n").decode()
            self.request.recv(int(head.partition("content-length: ")[2].partition("\r")[0] or 0))
            self.server.heads.append(head)
            answer = self.server.replies.pop(0)
            self.request.sendall(answer)
            if answer == HANG_UP or answer.endswith(b"cut"):
                return


@pytest.fixture
def stub() -> Iterator[Stub]:
    with Stub() as server:
        threading.Thread(target=server.serve_forever, args=(0.002,)).start()
        grant = {"url": f"http://127.0.0.1:{server.server_address[1]}", "token": "t", "namespace": "n", "keyspace": "k"}
        granted.use(Specialization("", state_grant=grant, invoke_grant=grant))
        yield server
        server.shutdown()


def failure_of(work: Callable[[], object]) -> isomer.ServiceError:
    with pytest.raises(isomer.ServiceError) as raised:
        work()
    return raised.value


def test_a_read_is_sent_again_and_a_write_never(stub: Stub) -> None:
    stub.replies = [HANG_UP, reply(200, "7"), HANG_UP]
    assert isomer.state.get("k") == 7
    failure = failure_of(lambda: isomer.state.update("k", lambda _: 1, attempts=0))
    assert failure.code == "INVALID_ARGUMENT"
    failure = failure_of(lambda: isomer.state.set("k", 1))
    assert (failure.code, len(stub.heads), stub.connections) == ("STATE_UNAVAILABLE", 3, 2)
    assert "may have been made" in str(failure)


def test_update_tries_again_after_a_conflict_and_then_gives_up(stub: Stub) -> None:
    lost = [reply(404, '{"code":"not_found"}'), reply(412, '{"code":"version_conflict"}')]
    stub.replies = [*lost, reply(200, "[1]"), reply(204), *lost, *lost]
    assert isomer.state.update("k", lambda items: [*items, 2], []) == [1, 2]
    assert ["if-match: 0" in stub.heads[1], "if-match: 1" in stub.heads[3]] == [True, True]
    assert failure_of(lambda: isomer.state.update("k", lambda _: 1, attempts=2)).code == "STATE_CONFLICT"


def test_a_proxys_404_is_no_absent_key(stub: Stub) -> None:
    stub.replies = [reply(404, "<html>")]
    assert failure_of(lambda: isomer.state.get("k")).code == "STATE_UNAVAILABLE"


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (SILENCE, "INVOKE_TIMEOUT"),
        (HANG_UP, "INVOKE_UNAVAILABLE"),
        (reply(200, "cut short")[:-6], "INVOKE_UNAVAILABLE"),
        (reply(200, "x" * 101), "INVOKE_TOO_LARGE"),
        (reply(508, "{}", "x-fission-component: router"), "CALL_TOO_DEEP"),
    ],
)
def test_a_failed_call_has_a_code_and_is_sent_once(
    stub: Stub, monkeypatch: pytest.MonkeyPatch, answer: bytes, code: str
) -> None:
    monkeypatch.setattr(connections, "MAX_REPLY_BYTES", 100)
    stub.replies = [answer]
    assert failure_of(lambda: isomer.invoke("f", timeout=0.05 if answer == SILENCE else None)).code == code
    assert stub.connections <= 1


def test_a_call_carries_its_parents_place_and_none_of_its_platform_headers(stub: Stub) -> None:
    stub.replies = [reply(500, "its own")]
    parent = Scope({"x-isomer-call-id": "id", "x-isomer-call-depth": "3", "traceparent": "trace"}, lambda: print)
    given = {"X-Isomer-Call-Depth": "0", "Host": "other", "Accept": ["a", "b"]}
    answer = run_in(parent, isomer.invoke, "f:live", path="a b", query={"n": [1, 2]}, headers=given, body={})
    assert (answer.ok, answer.text()) == (False, "its own")
    line, _, *headers = stub.heads[0].strip().split("\r\n")
    assert line == "POST /invoke/f:live/a%20b?n=1&n=2 HTTP/1.1"
    assert headers == [
        *["accept: a", "accept: b", "x-isomer-parent-call-id: id", "x-isomer-call-depth: 3"],
        *["content-type: application/json", "traceparent: trace", "x-isomer-function-token: t", "content-length: 2"],
    ]


@pytest.mark.parametrize(
    "work",
    [
        lambda: isomer.state.get(".."),
        lambda: isomer.state.get("é" * 513),
        lambda: isomer.state.set("k", {1, 2}),
        lambda: isomer.state.set("k", float("nan")),
        lambda: isomer.state.delete("k", if_version=0),
        lambda: isomer.invoke("a/b"),
        lambda: isomer.invoke("f", path="/%2e./g"),
        lambda: isomer.invoke("f", headers={"a": "1\r\nb: 2"}),
        lambda: isomer.invoke("f", json={}),  # type: ignore[call-arg]
        lambda: isomer.wait_until(print),
    ],
)
def test_a_mistake_sends_nothing(stub: Stub, work: Callable[[], object]) -> None:
    assert (failure_of(work).code, stub.connections) == ("INVALID_ARGUMENT", 0)
