"""OpenWhisk actions, on the real runtime."""

import json
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from email.message import Message
from pathlib import Path
from typing import Any

import pytest

from harness import CALL_ID, Runtime, write_files
from isomer_runtime.openwhisk import protocol

PROTOCOL = Path(__file__).parents[3] / "packages/protocol"
GROUPS = json.loads((PROTOCOL / "test/openwhisk-cases.json").read_text())

# The action of the cases that the Node.js runtime has too.
ECHO = """
    import os
    def main(args):
        if isinstance(args, list): return args
        if "result" in args: return args["result"]
        if "fill" in args: return {"text": "x" * args["fill"]}
        if "variables" in args: return {"values": [os.getenv(name) for name in args["variables"]]}
        headers = args.pop("__ow_headers", {})
        return args | ({"header": headers["x-test"]} if "x-test" in headers else {})
"""
EVALUATES = """
    import asyncio, os, sys, threading, time
    gate = threading.Event()
    def report():
        print("é", os.environ["__OW_ACTIVATION_ID"], end="")
        return [dict(os.environ)["__OW_ACTIVATION_ID"]]
    def main(args):
        return eval(args["code"])
"""


def script(folder: Path, text: str) -> Path:
    return write_files(folder, {"code": text}) / "code"


def serve(runtime: Runtime, path: Path, variables: Any = None, **description: object) -> None:
    given = {"OPENWHISK_ACTION": {"name": "/guest/a", **description}, "TMPDIR": str(runtime.folder)} | (variables or {})
    env = {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}
    assert runtime.specialize(path, env=env).status == 200


def invoke(runtime: Runtime, call_id: str = CALL_ID, binding: Any = (), **value: object) -> Any:
    headers = {protocol.ENVELOPE_HEADER: "1", "x-isomer-call-id": call_id}
    return runtime.call("/", "POST", json.dumps({"value": value, "binding": binding}), headers).json()


def test_the_names_are_those_of_the_platform() -> None:
    defined = dict(
        re.findall(r"export const (\w+) = (.*?)(?: as const)?;", (PROTOCOL / "src/openwhisk.ts").read_text())
    )
    ours = {name: value for name, value in vars(protocol).items() if name.isupper()}
    assert ours == {name: eval(defined[name]) for name in ours}


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group["name"])
def test_the_shared_cases(runtime: Runtime, group: Any) -> None:
    serve(runtime, script(runtime.folder, ECHO), group["variables"])
    for case in group["cases"]:
        request, wanted = case["request"], case["reply"]
        body = json.dumps(request["json"]) if "json" in request else request.get("text", "") * request.get("repeat", 1)
        given = {"content-type": "application/json"} if "json" in request else {}
        given["x-isomer-call-id"] = "00000000-0000-4000-8000-000000000001"
        # Unlike a dict, it can hold a name twice.
        headers = Message()
        for name, values in (given | request.get("headers", {})).items():
            for value in values if isinstance(values, list) else [values]:
                headers[name] = value
        reply = runtime.call(request["path"], request.get("method", "POST" if body else "GET"), body.encode(), headers)
        got: dict[str, Any] = {"status": reply.status}
        if "headers" in wanted:
            got["headers"] = {name: ", ".join(reply.headers.get_all(name, [])) or None for name in wanted["headers"]}
        if "text" in wanted:
            got["text"] = reply.body.decode()
        if "json" in wanted:
            got["json"] = json.loads(reply.body)
        if "has" in wanted:
            got["has"] = {name: json.loads(reply.body)[name] for name in wanted["has"]}
        if "says" in wanted:
            error = json.loads(reply.body)["error"]
            got["says"] = wanted["says"] if wanted["says"] in error else error
        assert got == wanted, case["name"]


@pytest.fixture(scope="module")
def evaluator(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runtime]:
    with Runtime(tmp_path_factory.mktemp("action")) as runtime:
        serve(runtime, script(runtime.folder, EVALUATES))
        yield runtime


@pytest.mark.parametrize(
    ("code", "status_code", "error"),
    [
        ("1 // 0", 1, "by zero"),
        ("__import__('scrapy')", 1, "'scrapy'. Put it in the package"),
        ("sys.exit(3)", 2, "SystemExit(3)"),
        ("asyncio.sleep(0)", 2, "coroutine"),
        ("{'a': {1}}", 2, "not JSON"),
        ("[float('nan')]", 2, "not JSON"),
    ],
)
def test_failures(evaluator: Runtime, code: str, status_code: int, error: str) -> None:
    outcome = invoke(evaluator, code=code)
    assert outcome["statusCode"] == status_code
    assert error in outcome["result"]["error"]


def test_calls_that_overlap_keep_their_own_variables_and_logs(evaluator: Runtime) -> None:
    other = CALL_ID[:-1] + "2"
    with ThreadPoolExecutor() as pool:
        first = pool.submit(invoke, evaluator, code="print('waiting', file=sys.stderr) or gate.wait() and report()")
        evaluator.logged(f"[call {CALL_ID}] waiting")
        outcomes = [invoke(evaluator, other, code="gate.set() or report()"), first.result()]
    a, b = CALL_ID.replace("-", ""), other.replace("-", "")
    assert [(one["result"], [line[31:] for line in one["logs"]]) for one in outcomes] == [
        ([b], [f"stdout: é {b}"]),
        ([a], ["stderr: waiting", f"stdout: é {a}"]),
    ]


def test_an_init_variable_of_a_binding_reaches_no_call_that_was_running(runtime: Runtime) -> None:
    serve(runtime, script(runtime.folder, EVALUATES))
    binding = [{"key": "BOUND", "value": "secret", "init": True}]
    with ThreadPoolExecutor() as pool:
        waits = "print('waiting', file=sys.stderr) or gate.wait() and [os.getenv('BOUND')]"
        first = pool.submit(invoke, runtime, code=waits)
        runtime.logged(f"[call {CALL_ID}] waiting")
        second = invoke(runtime, CALL_ID[:-1] + "2", binding, code="gate.set() or [os.getenv('BOUND')]")
        assert [first.result()["result"], second["result"]] == [[None], ["secret"]]


def test_a_long_log_is_cut(evaluator: Runtime) -> None:
    logs = invoke(evaluator, code="[print('x' * 1000) for _ in range(300)]")["logs"]
    assert len(logs) == 253
    assert "The log is cut" in logs[-1]


def test_a_result_after_the_deadline_is_a_timeout(runtime: Runtime) -> None:
    serve(runtime, script(runtime.folder, EVALUATES), timeoutMs=1)
    outcome = invoke(runtime, code="[time.sleep(0.003)]")
    assert (outcome["statusCode"], outcome["timedOut"]) == (2, True)


@pytest.mark.parametrize("is_tar", [False, True])
def test_an_archive_with_a_virtualenv(runtime: Runtime, is_tar: bool) -> None:
    files = {
        "__main__.py": "import beside, six\ndef go(_): return [__name__, beside.A, six.B, open('data').read()]",
        "beside.py": "A = 1",
        "data": "3",
        "virtualenv/lib/python3.9/site-packages/six.py": "B = 2",
    }
    folder = write_files(runtime.folder / "code", files)
    serve(runtime, Path(shutil.make_archive(str(folder), "gztar", folder)) if is_tar else folder, main="go")
    first, second = invoke(runtime), invoke(runtime)
    assert first["result"] == ["main__", 1, 2, "3"]
    assert ("initTime" in first, "initTime" in second) == (True, False)


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"main.py": ""}, "no __main__.py at its root. It holds: main.py"),
        ({"__main__.py": "x = 1\nimport lost"}, "__main__.py:2: ModuleNotFoundError: No module named 'lost'. Put it"),
        ({"__main__.py": "def other(_): pass"}, "It defines: other"),
    ],
)
def test_a_failure_to_load_is_the_outcome_of_every_call(runtime: Runtime, files: dict[str, str], error: str) -> None:
    serve(runtime, write_files(runtime.folder / "code", files))
    for outcome in (invoke(runtime), invoke(runtime)):
        assert outcome["statusCode"] == 2
        assert error in outcome["result"]["error"]
