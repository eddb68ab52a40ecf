"""Calls the other functions of this function's namespace, through the router."""

import base64
import string
from dataclasses import dataclass
from typing import Literal, Unpack
from urllib.parse import quote, urlencode

from ..calls.scope import current_scope
from ..protocol import COMPONENT_HEADER, DEDUP_KEY_HEADER, INVOKE_MODE_HEADER, RESULT_PATH
from . import granted
from .answer import Answer, object_in
from .call_request import CallOptions, call_request
from .connections import NoReplyError, Outgoing, Trouble
from .errors import ErrorCode, ServiceError, invalid

# For what the router answers by itself: queueing a call, and reading its status.
ROUTER_TIMEOUT_SECONDS = 30

_NOT_ENABLED = "This platform does not let functions call each other. Its operator can set the executor's INVOKE_URL."
_REFUSALS: dict[int, tuple[ErrorCode, str | None]] = {
    400: ("INVALID_ARGUMENT", None),
    401: ("NOT_AUTHORIZED", None),
    403: ("NOT_AUTHORIZED", None),
    404: ("FUNCTION_NOT_FOUND", "Only this namespace's functions can be called; isomer fn list shows them"),
    413: ("INVOKE_TOO_LARGE", "Send less, or send the key of something stored"),
    429: ("TOO_MANY_REQUESTS", "Try again shortly, or raise its concurrency or requestsPerPod"),
    501: ("INVOKE_NOT_ENABLED", None),
    503: ("INVOKE_UNAVAILABLE", "Try again shortly"),
    504: ("INVOKE_TIMEOUT", "Raise its timeout, or use invoke_async"),
    508: ("CALL_TOO_DEEP", None),
}
_TROUBLES: dict[Trouble, tuple[ErrorCode, str]] = {
    "unreachable": ("INVOKE_UNAVAILABLE", "Try again shortly"),
    "timeout": ("INVOKE_TIMEOUT", "Raise this call's timeout or its caller's, or use invoke_async"),
    "too-large": ("INVOKE_TOO_LARGE", "Have it store the result and answer with its key"),
}


@dataclass(frozen=True)
class Invocation:
    invocation_id: str
    function: str
    status: Literal["queued", "running", "succeeded", "failed"]
    attempts: int
    enqueued_at: str
    finished_at: str | None
    reason: str | None
    """Why it failed for good."""
    response: Answer | None
    """Of the last attempt that ended."""
    truncated: bool
    error: str | None
    """Why that attempt had no answer."""


def invoke(name: str, *, timeout: float | None = None, **options: Unpack[CallOptions]) -> Answer:
    """Returns the function's answer, whatever its status. `timeout` is in seconds."""
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise invalid('"timeout" is a number of seconds above 0.')
    subject = f'The call to "{name}"'
    answer = _send(_request(name, options), subject, min(timeout or granted.timeout_seconds, granted.timeout_seconds))
    if COMPONENT_HEADER in answer.headers:
        raise _refusal_in(answer, subject)
    return answer


def invoke_async(name: str, *, dedup_key: str | None = None, **options: Unpack[CallOptions]) -> str:
    """Stores the call, and returns its id."""
    outgoing = _request(name, options)
    outgoing.headers.append((INVOKE_MODE_HEADER, "async"))
    if dedup_key is not None:
        # Escaping `%` too keeps two keys from becoming one.
        escaped = quote(str(dedup_key), safe=string.punctuation.replace("%", ""), errors="replace")
        outgoing.headers.append((DEDUP_KEY_HEADER, escaped))
    subject = f'The call to "{name}"'
    answer = _send(outgoing, subject, ROUTER_TIMEOUT_SECONDS)
    invocation_id = object_in(answer).get("invocationId")
    if answer.status != 202 or not isinstance(invocation_id, str):
        raise _refusal_in(answer, subject)
    return invocation_id


def invocation_status(invocation_id: str) -> Invocation | None:
    """None for an unknown id."""
    if not isinstance(invocation_id, str) or not invocation_id:
        raise invalid("invocation_status takes the id that invoke_async returned.")
    subject = f"Reading the status of {invocation_id!r}"
    outgoing = Outgoing("GET", f"{RESULT_PATH}?{urlencode({'id': invocation_id}, errors='replace')}", [])
    answer = _send(outgoing, subject, ROUTER_TIMEOUT_SECONDS, repeatable=True)
    if answer.status == 404:
        return None
    if answer.status != 200:
        raise _refusal_in(answer, subject)
    found = answer.json()
    recorded = found.get("response") or {}
    fields = {"content-type": recorded.get("contentType"), "content-encoding": recorded.get("contentEncoding")}
    headers = [(name, value) for name, value in fields.items() if value]
    status = recorded.get("statusCode", 0)
    return Invocation(
        invocation_id=found["invocationId"],
        function=found["function"],
        status=found["status"],
        attempts=found["attempts"],
        enqueued_at=found["enqueuedAt"],
        finished_at=found.get("finishedAt"),
        reason=found.get("reason"),
        response=Answer(status, headers, base64.b64decode(recorded.get("body", ""))) if status >= 200 else None,
        truncated=recorded.get("truncated", False),
        error=recorded.get("error"),
    )


def _request(name: str, options: CallOptions) -> Outgoing:
    scope = current_scope()
    return call_request(scope.headers if scope else {}, name, options)


def _refusal_in(answer: Answer, subject: str) -> ServiceError:
    refusal = object_in(answer)
    code, fix = _REFUSALS.get(answer.status, ("INVOKE_FAILED", "Its status and its logs say more"))
    reason = refusal.get("reason") or f"status {answer.status}"
    return ServiceError(code, f"{subject} failed ({reason})", refusal.get("message"), fix)


def _send(outgoing: Outgoing, subject: str, timeout_seconds: float, *, repeatable: bool = False) -> Answer:
    router = granted.router
    if not router:
        raise ServiceError("INVOKE_NOT_ENABLED", _NOT_ENABLED)
    signed = outgoing._replace(headers=outgoing.headers + router.credentials)
    try:
        return router.connections.send(signed, timeout_seconds, repeatable=repeatable)
    except NoReplyError as error:
        code, fix = _TROUBLES[error.trouble]
        doubt = "It may have run all the same" if error.was_sent and not repeatable else None
        raise ServiceError(code, f"{subject} failed ({error})", doubt, fix) from None
