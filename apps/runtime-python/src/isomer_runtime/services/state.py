"""One function's keyspace."""

import copy
import random
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode
from weakref import WeakValueDictionary

from ..protocol import STATE_PATH, STATE_TTL_HEADER, STATE_VERSION_HEADER
from . import granted
from .answer import Answer, object_in
from .connections import NoReplyError, Outgoing
from .errors import ErrorCode, ServiceError, invalid
from .values import Duration, Format, check_format, decode, duration_of, encode, key_bytes, key_path, whole_number

T = TypeVar("T")

TIMEOUT_SECONDS = 10
# With these pauses, an update that never wins gives up after about 5 s.
DEFAULT_ATTEMPTS = 50
FIRST_PAUSE_SECONDS = 0.002
MAX_PAUSE_SECONDS = 0.25

_NOT_ENABLED = (
    'This function has no state. Add "state: {}" to its spec, or run: isomer fn update --name NAME --state. '
    "If it has that, the StateAvailable condition in its status says what is missing."
)
_TRY_LATER = "Try again shortly; if it lasts, the operator should check the state service and its database"
_REFUSALS: dict[str, tuple[ErrorCode, str | None]] = {
    "bad_request": ("INVALID_ARGUMENT", None),
    "unauthorized": ("NOT_AUTHORIZED", None),
    "forbidden": ("NOT_AUTHORIZED", "If the Function's spec.state has just changed, this instance is being replaced"),
    "tenant_suspended": ("NOT_AUTHORIZED", None),
    "version_conflict": ("STATE_CONFLICT", "Read it again, or use state.update, which does that for you"),
    "quota_value_bytes": ("STATE_VALUE_TOO_LARGE", None),
    "quota_keys": ("STATE_TOO_MANY_KEYS", None),
    "quota_stored_bytes": ("STATE_FULL", None),
}


class Entry(NamedTuple):
    value: Any
    version: int


class Page(NamedTuple):
    keys: list[str]
    cursor: str | None
    """None on the last page."""


class State:
    def __init__(self) -> None:
        self._turns: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._turns_lock = threading.Lock()

    def get(self, key: str, default: Any = None, *, format: Format = "json") -> Any:
        entry = self.get_with_version(key, format=format)
        return entry.value if entry else default

    def get_with_version(self, key: str, *, format: Format = "json") -> Entry | None:
        check_format(format)
        answer = _send(Outgoing("GET", key_path(key), []))
        return Entry(decode(key, answer.body, format), _version_in(answer)) if answer.ok else None

    def set(
        self,
        key: str,
        value: object,
        *,
        ttl: Duration | None = None,
        if_version: int | None = None,
        format: Format = "json",
    ) -> int:
        """Returns the new version. An `if_version` of 0 means only if the key is absent."""
        headers = _condition(if_version, 0) + ([] if ttl is None else [(STATE_TTL_HEADER, duration_of(ttl))])
        return _version_in(_send(Outgoing("PUT", key_path(key), headers, encode(value, format))))

    def delete(self, key: str, *, if_version: int | None = None) -> None:
        _send(Outgoing("DELETE", key_path(key), _condition(if_version, 1)))

    def list(self, *, prefix: str = "", limit: int | None = None, cursor: str | None = None) -> Page:
        texts = {"prefix": prefix, "cursor": cursor}
        query = {name: key_bytes(f'"{name}"', str(text)) for name, text in texts.items() if text}
        if limit is not None:
            query["limit"] = whole_number("limit", limit, 1).encode()
        page = object_in(_send(Outgoing("GET", f"{STATE_PATH}?{urlencode(query)}", [])))
        return Page(page.get("keys") or [], page.get("cursor") or None)

    def update(
        self,
        key: str,
        change: Callable[[Any], T],
        default: Any = None,
        *,
        ttl: Duration | None = None,
        attempts: int = DEFAULT_ATTEMPTS,
        format: Format = "json",
    ) -> T:
        """Stores and returns `change(value)`, which runs again if another write came between."""
        key_path(key)
        whole_number("attempts", attempts, 1)
        if not callable(change):
            raise invalid("update takes a key and a function from the old value to the new.")
        with self._turn(key):
            for attempt in range(attempts):
                if attempt:
                    time.sleep(random.uniform(0, min(MAX_PAUSE_SECONDS, FIRST_PAUSE_SECONDS * 2 ** min(attempt, 10))))
                entry = self.get_with_version(key, format=format) or Entry(copy.deepcopy(default), 0)
                value = change(entry.value)
                if value is None:
                    raise invalid("update's function must return the new value. To remove a key, use delete.")
                try:
                    self.set(key, value, ttl=ttl, if_version=entry.version, format=format)
                except ServiceError as error:
                    # After any other failure the write may have been made.
                    if error.code != "STATE_CONFLICT":
                        raise
                else:
                    return value
        problem = f"Other writes to {key!r} came first in each of {attempts} attempts"
        raise ServiceError("STATE_CONFLICT", problem, 'Spread them over more keys, or raise "attempts"')

    def _turn(self, key: str) -> "threading.RLock":
        """One instance's updates of a key take turns, to save attempts."""
        with self._turns_lock:
            return self._turns.setdefault(key, threading.RLock())


def _condition(if_version: int | None, least: int) -> list[tuple[str, str]]:
    return [] if if_version is None else [("if-match", whole_number("if_version", if_version, least))]


def _version_in(answer: Answer) -> int:
    return int(answer.headers[STATE_VERSION_HEADER])


def _send(outgoing: Outgoing) -> Answer:
    """Returns a success, or a read's "no such key"."""
    service = granted.state
    if not service:
        raise ServiceError("STATE_NOT_ENABLED", _NOT_ENABLED)
    is_read = outgoing.method == "GET"
    signed = outgoing._replace(headers=service.credentials + outgoing.headers)
    try:
        answer = service.connections.send(signed, TIMEOUT_SECONDS, repeatable=is_read)
    except NoReplyError as error:
        if error.trouble == "too-large":
            raise ServiceError("STATE_VALUE_TOO_LARGE", f"A function cannot read {error}") from None
        doubt = "The write may have been made all the same" if error.was_sent and not is_read else None
        raise ServiceError("STATE_UNAVAILABLE", f"The state service failed ({error})", doubt, _TRY_LATER) from None
    if answer.ok:
        return answer
    failure = object_in(answer)
    if is_read and answer.status == 404 and failure.get("code") == "not_found":
        return answer
    code, fix = _REFUSALS.get(str(failure.get("code")), ("STATE_UNAVAILABLE", _TRY_LATER))
    raise ServiceError(code, str(failure.get("error") or f"The state service answered {answer.status}"), fix)
