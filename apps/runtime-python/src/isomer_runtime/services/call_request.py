"""Turns the arguments of `isomer.invoke` into a request."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict
from urllib.parse import quote, urlencode

from ..protocol import CALL_DEPTH_HEADER, CALL_ID_HEADER, INVOKE_PREFIX, PARENT_CALL_HEADER
from .connections import Outgoing
from .errors import invalid
from .values import to_json

Fields = Mapping[str, object] | Iterable[tuple[str, object]]

_FUNCTION_NAME = re.compile(r"[a-z0-9][-a-z0-9.:]{0,320}")
# Those of the connection and of the platform, which a function that passes on its own caller's headers would send.
_DROPPED = re.compile(
    r"host|connection|keep-alive|te|trailer|upgrade|expect|transfer-encoding|content-length|accept-encoding"
    r"|x[-_](isomer|fission)[-_].*"
)
_TOKEN = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_PARENT_SEGMENT = re.compile(r"(^|[/\\])(\.|%2e){2}([/\\]|$)", re.IGNORECASE)
_UNSENDABLE = re.compile(r"[^!-~]|#|%(?![0-9a-fA-F]{2})")


class CallOptions(TypedDict, total=False):
    method: str
    path: str
    query: Fields | str | bytes
    headers: Fields
    body: object


def _escaped(text: str) -> str:
    """Leaves escapes as they are, and makes one of whatever a request line cannot hold."""
    return _UNSENDABLE.sub(lambda found: quote(found[0], safe="", errors="replace"), text)


def _pairs(subject: str, fields: Any) -> list[tuple[str, str]]:
    """A list gives its name once for each item, and None not at all."""
    if hasattr(fields, "lists"):
        fields = fields.lists()
    try:
        pairs = [(str(name), value) for name, value in (fields.items() if hasattr(fields, "items") else fields)]
    except (TypeError, ValueError):
        raise invalid(f'"{subject}" is a dict or a list of pairs.') from None
    flat = [(name, item) for name, value in pairs for item in (value if isinstance(value, list | tuple) else [value])]
    for name, item in flat:
        if isinstance(item, Mapping):
            raise invalid(f'"{name}" in "{subject}" cannot hold a dict. Make it text, or send it in the body.')
    return [(name, item.decode() if isinstance(item, bytes) else str(item)) for name, item in flat if item is not None]


def target_of(name: object, path: object, query: object) -> str:
    if not isinstance(name, str) or not _FUNCTION_NAME.fullmatch(name):
        raise invalid(f"invoke takes the name of a function in this namespace, not {name!r}. Give a path as path=.")
    if not isinstance(path, str):
        raise invalid('"path" is a string, such as "/orders/7".')
    # A path that came from a caller must not lead to another function.
    if _PARENT_SEGMENT.search(path.partition("?")[0]):
        raise invalid('"path" cannot have a ".." segment.')
    if isinstance(query, bytes):
        query = query.decode(errors="replace")
    if isinstance(query, str):
        search = _escaped(query.removeprefix("?"))
    else:
        search = urlencode(_pairs("query", query or {}), errors="replace")
    below = _escaped(path if path[:1] in ("", "/", "?") else f"/{path}")
    separator = "&" if "?" in below else "?"
    return f"{INVOKE_PREFIX}{name}{below}{search and separator}{search}"


def _body_of(body: object) -> tuple[bytes, str]:
    if isinstance(body, str):
        return body.encode(errors="replace"), "text/plain; charset=utf-8"
    if isinstance(body, bytes | bytearray | memoryview):
        return bytes(body), "application/octet-stream"
    return to_json(body, "The body"), "application/json"


def call_request(parent: Mapping[str, str], name: str, options: CallOptions) -> Outgoing:
    """`parent` has the headers of the call that is making this one."""
    for option in options.keys() - CallOptions.__annotations__.keys():
        raise invalid(f'There is no option "{option}". The options are {", ".join(CallOptions.__annotations__)}.')
    target = target_of(name, options.get("path", ""), options.get("query"))
    given = [(field.lower(), value) for field, value in _pairs("headers", options.get("headers") or {})]
    headers = [(field, value) for field, value in given if not _DROPPED.fullmatch(field)]
    names = {field for field, _ in headers}
    body, content_type = (None, None) if options.get("body") is None else _body_of(options["body"])
    method = str(options.get("method") or ("GET" if body is None else "POST")).upper()
    for token in (method, *names):
        if not _TOKEN.fullmatch(token):
            raise invalid(f"{token!r} can be neither a method nor a header's name.")
    implied = {
        PARENT_CALL_HEADER: parent.get(CALL_ID_HEADER),
        CALL_DEPTH_HEADER: parent.get(CALL_DEPTH_HEADER),
        "content-type": content_type,
    }
    if "traceparent" not in names:
        implied |= {field: parent.get(field) for field in ("traceparent", "tracestate")}
    headers += [(field, value) for field, value in implied.items() if value and field not in names]
    return Outgoing(method, target, headers, body)
