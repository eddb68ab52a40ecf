import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isomer_runtime import protocol
from isomer_runtime.calls.output import HOLD_BYTES, TaggedLines
from isomer_runtime.calls.scope import Scope
from isomer_runtime.calls.wsgi import head_of
from isomer_runtime.load.entry import split_entry_point
from isomer_runtime.mounts import mounted_path
from isomer_runtime.services.call_request import target_of
from isomer_runtime.services.errors import ServiceError
from isomer_runtime.services.values import decode, duration_of, encode, key_path
from isomer_runtime.settings import SettingError, parse_body_limit, parse_port
from isomer_runtime.specialization import parse_specialization

texts = st.lists(st.sampled_from('a./%?#&=+ "\n\\é→😀'), max_size=5).map("".join)
leaves = st.none() | st.booleans() | st.integers() | texts
values = leaves | st.lists(leaves, max_size=3) | st.dictionaries(texts, leaves, max_size=3)


def made_of(*pieces: str) -> st.SearchStrategy[str]:
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


def test_the_protocols_names_are_those_of_the_platform() -> None:
    folder = Path(__file__).parents[3] / "packages/protocol/src"
    sources = "".join((folder / f"{name}.ts").read_text() for name in ("runtime", "state-api", "function-calls"))
    defined = dict(re.findall(r"export const (\w+) = '?(.*?)'?;", sources))
    ours = {name: str(value) for name, value in vars(protocol).items() if name.isupper()}
    assert ours == {name: defined.get(name) for name in ours}


@given(st.integers(1, 9999), st.sampled_from(["", "k", "M", "gi"]), st.sampled_from(["", "b", "B "]))
def test_sizes(amount: int, unit: str, suffix: str) -> None:
    assert parse_body_limit(f"{amount}{unit}{suffix}") == amount * {"": 1, "k": 2**10, "M": 2**20, "gi": 2**30}[unit]


@pytest.mark.parametrize("parse", [parse_body_limit, parse_port])
@given(text=made_of("0", "9", ".", "-", "kb", " ", "²", "e9"))
def test_a_setting_is_a_number_or_is_refused_by_name(parse: Callable[[str], int], text: str) -> None:
    with suppress(SettingError):
        assert parse(text) >= 0


@given(values, values, values)
def test_any_specialization_is_sound_or_refused(name: object, slots: object, grants: object) -> None:
    isomer = {"slots": slots, "timeoutSeconds": 1, "grants": grants}
    parsed = parse_specialization(json.dumps({"filepath": "/f", "functionName": name, "isomer": isomer}).encode())
    assert parsed is None or (parsed.slots >= 1 and isinstance(parsed.entry_point, str))


@given(st.lists(st.sampled_from(["a", "main", "py2", "_"]), min_size=1, max_size=4))
def test_an_entry_point_splits_at_its_last_dot(names: list[str]) -> None:
    assert split_entry_point(".".join(names)) == (".".join(names[:-1]), names[-1])


@given(made_of("/", "/secrets", "/..", "/a", "s", "/."))
def test_a_mounted_path_stays_in_its_folder(path: str) -> None:
    real = mounted_path(f"/secrets{path}", {"/secrets": "/real"})
    assert real is None or Path(real).resolve().is_relative_to("/real")
    assert real is not None or ".." in path or not path.startswith("/")


@given(st.lists(st.tuples(st.sampled_from("ab"), made_of("x", "\n", "é", "\r"))))
def test_calls_never_share_a_line(writes: list[tuple[str, str]]) -> None:
    scopes = {name: Scope({"x-isomer-call-id": name * 36}, lambda: print) for name in "ab"}
    written: list[bytes] = []
    lines = TaggedLines(written.append, lambda: None)
    for name, text in writes:
        lines.write(text.encode(), scopes[name])
    lines.flush_older(0)
    for name, scope in scopes.items():
        own = [line.removeprefix(scope.tag) for line in b"".join(written).split(b"\n") if line.startswith(scope.tag)]
        whole = "".join(text for writer, text in writes if writer == name).encode()
        assert own == (whole.removesuffix(b"\n").split(b"\n") if whole else [])


def test_a_tag_names_the_trace_and_the_request_only_if_they_are_usable() -> None:
    call, trace = "a" * 36, "ab" * 16

    def tag(traceparent: str, request_id: str) -> str:
        headers = {"x-isomer-call-id": call, "traceparent": traceparent, "x-fission-request-id": request_id}
        return Scope(headers, lambda: print).tag.decode()

    assert tag(f"00-{trace}-{'cd' * 8}-01", "r7") == f"[call {call}] [isomer trace={trace} request=r7] "
    assert tag(f"00-{'0' * 32}-{'cd' * 8}-01", call) == tag("nonsense", "two] words") == f"[call {call}] "


def test_a_line_with_no_end_is_not_held_without_bound() -> None:
    written: list[bytes] = []
    TaggedLines(written.append, lambda: None).write(b"x" * (HOLD_BYTES + 1), None)
    assert len(written) == 1


@given(made_of("X-a", " ", ":", "\n", "é"), made_of("v", "\r\n", "\0", "→", "\t"))
def test_a_header_is_one_line_or_is_refused(name: str, value: str) -> None:
    with suppress(ValueError):
        [(sent_name, sent_value)] = head_of("GET", "200 OK", [(name, value)]).headers
        assert re.fullmatch(rb"[-a-z]+:[^\r\n\0]*", sent_name + b":" + sent_value)


@given(made_of("/", ".", "..", "%2E", "%", "?", "#", " ", "é", "\\", "\r\n"), st.dictionaries(texts, texts))
def test_no_path_leads_to_another_function(path: str, query: dict[str, str]) -> None:
    with suppress(ServiceError):
        target = target_of("prices:live", path, query)
        assert re.fullmatch(r"/invoke/prices:live([/?][!-\"$-~]*)?", target)
        assert ".." not in unquote(target.partition("?")[0]).split("/")
        assert "?" in path or dict(parse_qsl(target.partition("?")[2], keep_blank_values=True)) == query


@given(texts.filter(lambda key: key not in ("", ".", "..")), values)
def test_keys_and_values_come_back_as_they_were(key: str, value: object) -> None:
    assert unquote(key_path(key).split("/")[3]) == key
    assert decode(key, encode(value, "json"), "json") == value


def test_durations() -> None:
    assert [duration_of(ttl) for ttl in (0.0001, "1h30m", timedelta(minutes=1))] == ["1ms", "1h30m", "60000ms"]
    for ttl in (-1, True, "soon", float("nan"), "1s\n"):
        with pytest.raises(ServiceError, match='"ttl"'):
            duration_of(ttl)
