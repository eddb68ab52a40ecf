"""Answers in the form that each kind of caller expects. Only a signed caller can send the headers that tell which."""

import base64
import contextlib
import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote_to_bytes

from .action import Action
from .protocol import ACTIVATION_ID_HEADER, ENVELOPE_HEADER, OUTCOME_HEADER, OUTCOME_STATUSES, WEB_ROUTE_MARK
from .values import Object, parse_or
from .web import (
    EXTENSIONS,
    RefusalError,
    WebRequest,
    WebResponse,
    json_response,
    plain_parameters,
    web_parameters,
    web_response,
    with_cors,
)

Run = Callable[[Object], Object]
"""From an envelope to an outcome."""

_WEB_ROUTE = re.compile(rf"^{re.escape(WEB_ROUTE_MARK)}(/[^/]*){{1,3}}")


def answer(request: WebRequest, action: Action, call_id: str, run: Run) -> WebResponse:
    headers = request.headers
    try:
        if ENVELOPE_HEADER in headers:
            return _answer_envelope(request.body, run)
        value = _feed_payload(request, action)
        if value is None:
            if action.web is not None and not headers.keys() & {"x-fission-workflow-run", "x-fission-event-id"}:
                return with_cors(_answer_web(request, action, action.web, call_id, run), request, action.web)
            if action.web is None and (_WEB_ROUTE.match(request.path) or _extension_of(request.path)):
                raise RefusalError(404, "There is no web action at this address.")
            value = plain_parameters(request, action.final_names)
    except RefusalError as refusal:
        return refusal.response(call_id)
    outcome = run({"value": value["__ow_body"] if isinstance(value.get("__ow_body"), list) else value})
    response = json_response(OUTCOME_STATUSES[outcome["statusCode"]], outcome["result"])
    return _with_header(response, ACTIVATION_ID_HEADER, call_id)


def _with_header(response: WebResponse, name: str, value: str) -> WebResponse:
    return response._replace(headers=[*(line for line in response.headers if line[0] != name), (name, value)])


def _answer_envelope(body: bytes, run: Run) -> WebResponse:
    envelope = parse_or(body, None)
    if not (isinstance(envelope, dict) and isinstance(envelope.get("value"), dict | list)):
        raise RefusalError(400, 'An envelope must be a JSON object whose "value" is an object or an array.')
    outcome = run(envelope)
    response = _with_header(json_response(200, outcome), OUTCOME_HEADER, str(outcome["statusCode"]))
    return _with_header(response, ACTIVATION_ID_HEADER, outcome["activationId"])


def _extension_of(path: str) -> str | None:
    return next((name for name in EXTENSIONS if f"{path}/".startswith(f"/.{name}/")), None)


def _answer_web(request: WebRequest, action: Action, options: Object, call_id: str, run: Run) -> WebResponse:
    if request.method == "OPTIONS" and not options.get("customOptions"):
        return WebResponse(200, [])
    whole = _WEB_ROUTE.sub("", request.path)
    named = _extension_of(whole)
    path = whole[len(named) + 2 :] if named else "" if whole == "/" else whole
    headers = {name: value for name, value in request.headers.items() if not re.match("x-(fission|isomer)-", name)}
    try:
        value = web_parameters(
            request._replace(path=path, headers=headers), options, action.web_secret, action.final_names
        )
    except RefusalError as refusal:
        return refusal.response(call_id)
    try:
        response = web_response(run({"value": value}), named or "http")
    except RefusalError as refusal:
        response = refusal.response(call_id)
    return _with_header(response, ACTIVATION_ID_HEADER, call_id)


def _feed_payload(request: WebRequest, action: Action) -> Object | None:
    if spelled := request.headers.get("x-fission-mqtrigger-topic"):
        topic = spelled.encode("latin-1").decode(errors="replace")
        feed = action.feeds.get(f"topic:{topic}", {})
        return {**feed.get("parameters", {}), "messages": [_message(request.headers, request.body, topic, feed)]}
    if timer := request.headers.get("x-fission-timer-name"):
        return dict(action.feeds.get(f"timer:{timer}", {}).get("parameters", {}))
    return None


def _text_of(data: bytes, is_binary: object) -> str:
    if not is_binary:
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode()
    return base64.b64encode(data).decode()


def _numeric(text: str | None) -> int | str | None:
    return int(text) if text and re.fullmatch("[0-9]{1,15}", text) else text


def _message(headers: Mapping[str, str], body: bytes, topic: str, feed: Object) -> Object:
    """One item of the Kafka feed's `messages`."""
    key = headers.get("x-fission-mqtrigger-key")
    text = _text_of(body, feed.get("isBinaryValue"))
    value = parse_or(text, text) if feed.get("isJSONData") and not feed.get("isBinaryValue") else text
    return {
        "topic": topic,
        "partition": _numeric(headers.get("x-fission-mqtrigger-partition")),
        "offset": _numeric(headers.get("x-fission-mqtrigger-offset")),
        "key": None if key is None else _text_of(unquote_to_bytes(key.encode("latin-1")), feed.get("isBinaryKey")),
        "value": None if "x-fission-mqtrigger-tombstone" in headers else value,
    }
