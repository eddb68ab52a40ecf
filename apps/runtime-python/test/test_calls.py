"""Requests and answers, on one runtime."""

import http.client
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import pytest

from harness import CALL_ID, Reply, Runtime, eventually, read_until, write_files

LIMIT = 2**20


@pytest.fixture(scope="module")
def runtime(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runtime]:
    folder = write_files(tmp_path_factory.mktemp("calls"), {"secrets/shop/db/password": "pw", "configs/a/b/c": ""})
    with Runtime(folder) as started:
        started.load("by_path.py", env={"BODY_PARSER_LIMIT": "1mb", "COLOUR": "red", "RUNTIME_PORT": "1"})
        yield started


def answering(runtime: Runtime, expression: str, method: str = "GET") -> Reply:
    return runtime.call(f"/answer?with={quote(expression)}", method)


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND", "QUERY"])
def test_every_method_reaches_the_function_with_its_bytes(runtime: Runtime, method: str) -> None:
    seen = runtime.call("/echo//caf%C3%A9/?q=%C3%A9", method, bytes(range(256))).json()
    assert (seen["method"], seen["path"], seen["query"]) == (method, "/echo//café/", {"q": "é"})
    assert seen["body"] == bytes(range(256)).hex()


def test_a_chunked_body_and_a_large_form_are_read(runtime: Runtime) -> None:
    assert runtime.call("/", "POST", iter([b"a", b"b"])).json()["body"] == b"ab".hex()
    headers = {"content-type": "application/x-www-form-urlencoded"}
    assert runtime.call("/form", "POST", "text=" + "x" * 900_000, headers).json() == {"size": 900_000}


def test_a_body_over_the_limit_is_refused_and_the_connection_goes_on(runtime: Runtime) -> None:
    connection = runtime.connect()
    for body in (b"x" * (LIMIT + 1), iter([b"x" * LIMIT, b"x"]), b"x"):
        connection.request("POST", "/", body)
        response = connection.getresponse()
        assert (response.status, b"BODY_PARSER_LIMIT" in response.read()) == (
            (200, False) if body == b"x" else (413, True)
        )
        assert not response.will_close
    connection.close()


def test_a_head_has_a_bound(runtime: Runtime) -> None:
    assert runtime.call("/", headers={"x-big": "x" * 100_000}).status == 200
    with runtime.send("GET /") as connection:
        read_until(connection, b"}\n")
        connection.sendall(b"GET / HTTP/1.1\r\nx-big: " + b"x" * 150_000)
        assert read_until(connection, b"144 KiB.").startswith(b"HTTP/1.1 400")


def test_a_name_with_underscores_cannot_pass_for_another(runtime: Runtime) -> None:
    for headers in ({"x-user": "real", "x_user": "fake"}, {"x_user": "fake", "x-user": "real"}):
        assert runtime.call("/", headers=headers).json()["headers"]["X-User"] == "real"


def test_continue_comes_before_the_body_and_a_receipt_before_the_function(runtime: Runtime, tmp_path: Path) -> None:
    with runtime.send("POST /", "expect: 100-continue", "content-length: 1") as connection:
        assert read_until(connection, b"\r\n\r\n") == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"!")
        read_until(connection, b'"body":"21"')
    with runtime.send(f"GET /held?gate={tmp_path}/gate", "x-isomer-receipt: 1") as connection:
        assert read_until(connection, b"\r\n\r\n") == b"HTTP/1.1 100 Continue\r\n\r\n"
        (tmp_path / "gate").touch()
        read_until(connection, b"opened")


@pytest.mark.parametrize(
    ("expression", "status", "body"),
    [
        ("'é'", 200, "é".encode()),
        ("b'\\xff\\x00', 201", 201, b"\xff\x00"),
        ("[1]", 200, b"[1]\n"),
        ("'dropped', 204", 204, b""),
        ("iter([b'a', '', 'b'])", 200, b"ab"),
        ("isomer.Answer(418, [], b'tea')", 418, b"tea"),
    ],
)
def test_answers(runtime: Runtime, expression: str, status: int, body: bytes) -> None:
    reply = answering(runtime, expression)
    assert (reply.status, reply.body) == (status, body)


@pytest.mark.parametrize(
    ("expression", "logged"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("None", "returned None"),
        ("sys.exit(3)", "SystemExit: 3"),
        ("'', 999", "not 999"),
        ("'', {'bad name': '1'}", "'bad name'"),
        ("Response([b'abc'], headers={'content-length': '9'})", "Content-Length is 9"),
        ("iter([1])", "not int"),
    ],
)
def test_a_failure_is_a_500_and_is_logged(runtime: Runtime, expression: str, logged: str) -> None:
    assert answering(runtime, expression).status == 500
    runtime.logged(logged)


def test_a_file_is_sent_whole_and_head_gives_its_length(runtime: Runtime, tmp_path: Path) -> None:
    (tmp_path / "file").write_bytes(content := bytes(range(256)) * 4000)
    assert answering(runtime, f"send_file('{tmp_path}/file')").body == content
    assert answering(runtime, f"send_file('{tmp_path}/file')", "HEAD").headers["content-length"] == str(len(content))


def test_a_function_cannot_speak_for_the_runtime(runtime: Runtime) -> None:
    own = "{'X-Isomer-Refused': 'busy', 'x-isomer-lingers': '1', 'Connection': 'close', 'X-Mine': '→'}"
    reply = answering(runtime, f"'', 503, {own}")
    assert sorted(reply.headers) == ["content-length", "content-type", "date", "x-mine"]


def test_a_stream_is_sent_as_it_comes_and_cut_if_it_fails(runtime: Runtime, tmp_path: Path) -> None:
    connection = runtime.connect()
    connection.request("GET", f"/stream?gate={tmp_path}/broken")
    response = connection.getresponse()
    assert response.read1() == b"first;"
    (tmp_path / "broken").touch()
    with pytest.raises(http.client.IncompleteRead):
        response.read()
    connection.close()
    runtime.logged("the stream broke")


def test_a_stream_is_stopped_when_its_caller_leaves(runtime: Runtime, tmp_path: Path) -> None:
    (tmp_path / "endless").touch()
    call_id = CALL_ID.replace("7000", "7001")
    with runtime.send(f"GET /stream?gate={tmp_path}/endless", f"x-isomer-call-id: {call_id}") as connection:
        read_until(connection, b"more")
    runtime.logged(f"[call {call_id}] stream closed")


def test_async_code_has_the_request(runtime: Runtime) -> None:
    assert runtime.call("/later").body == b"/later"


def test_every_line_of_a_call_has_its_tag(runtime: Runtime) -> None:
    runtime.call("/talk", headers={"x-isomer-call-id": CALL_ID})
    tag = f"[call {CALL_ID}] "
    eventually(lambda: f"{tag}unfinished" in runtime.lines)
    lines = [line.removeprefix(tag).split(" - ")[-1] for line in runtime.lines if line.startswith(tag)]
    assert lines[:5] == ["one", "two ends", "bytes é", "from the app", "from a library"]
    assert lines[5:] == ["from a thread", "from a pool", "unfinished"]


def test_secrets_and_configs_are_where_a_pod_has_them(runtime: Runtime) -> None:
    assert runtime.call("/secret").json() == ["pw", "pw", ["password"], True, 1, False]


def test_the_function_has_its_variables_and_none_of_the_runtimes(runtime: Runtime) -> None:
    variables = runtime.call("/variables").json()
    assert variables["COLOUR"] == "red"
    assert str(Path(sys.executable).parent) in variables["PATH"].split(":")
    assert not {"ISOMER_CONTROL_TOKEN", "RUNTIME_PORT"} & variables.keys()


def test_control_paths_are_the_functions_for_a_caller(runtime: Runtime) -> None:
    assert runtime.call("/healthz").status == 200
    routed = {"x-isomer-call-id": CALL_ID.replace("7000", "7002"), "x-isomer-control": "wrong"}
    for method, name in (("GET", "healthz"), ("GET", "probe"), ("POST", "specialize")):
        assert runtime.call(f"/{name}", method, headers=routed).status == 500
        runtime.logged(f"KeyError: '{name}'")


def test_state_and_invoke_say_when_they_are_not_granted(runtime: Runtime) -> None:
    answering(runtime, "isomer.state.get('k')")
    runtime.logged("This function has no state.")
    answering(runtime, "isomer.invoke('other')")
    runtime.logged("INVOKE_URL")
