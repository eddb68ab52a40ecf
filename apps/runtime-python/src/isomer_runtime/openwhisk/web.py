"""Web actions. The twin of packages/protocol/src/openwhisk-web.ts, which the same cases hold to it."""

import base64
import hmac
import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from .protocol import APPLICATION_ERROR, MAX_PAYLOAD_BYTES, SUCCESS
from .values import Object, parse_or, to_json, to_text

EXTENSIONS = ("http", "json", "html", "svg", "text")

_RESERVED = ("__ow_method", "__ow_headers", "__ow_path", "__ow_user", "__ow_query", "__ow_body")
_METHODS = ("OPTIONS", "GET", "DELETE", "POST", "PUT", "HEAD", "PATCH")
_USUAL_HEADERS = "Authorization, Origin, X-Requested-With, Content-Type, Accept, User-Agent"
_JSON = "application/json"
_HTML = "text/html; charset=UTF-8"
_TEXT_TYPE = re.compile(r"text/.*|application/(javascript|x-www-form-urlencoded|(.*\+)?xml)")
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9a-z]+")
_HEADER_VALUE = re.compile(r"[\t -~\x80-\xff]*")
_NOT_AN_ACTIONS = re.compile(r"content-length|transfer-encoding|connection|x-openwhisk-outcome|x-(fission|isomer)-.*")
_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")
_MISSING = object()

Headers = list[tuple[str, str]]


class WebRequest(NamedTuple):
    method: str
    headers: dict[str, str]
    path: str
    query: str
    body: bytes


class WebResponse(NamedTuple):
    status: int
    headers: Headers
    body: bytes = b""


class RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def response(self, code: str) -> WebResponse:
        return json_response(self.status, {"error": str(self), "code": code})


def json_response(status: int, value: object) -> WebResponse:
    return WebResponse(status, [("content-type", _JSON)], to_json(value))


def web_parameters(request: WebRequest, options: Object, secret: str | None, final_names: list[str]) -> Object:
    if request.method not in _METHODS:
        raise RefusalError(405, f"A web action takes only {', '.join(_METHODS)}.")
    if request.method != "OPTIONS":
        _authenticate(request, options.get("auth"), secret)
    context = {"__ow_method": request.method.lower(), "__ow_headers": request.headers, "__ow_path": request.path}
    if options.get("raw"):
        return {"__ow_query": request.query, "__ow_body": _body_as_text(request, _type_of_body(request))} | context
    return _fields(request, final_names) | context


def plain_parameters(request: WebRequest, final_names: list[str]) -> Object:
    # As `curl -d` and `isomer fn test` label JSON.
    is_json = re.match(rb"(\xef\xbb\xbf)?\s*\{", request.body[:64])
    return _fields(request._replace(headers={"content-type": _JSON}) if is_json else request, final_names)


def web_response(outcome: Object, extension: str) -> WebResponse:
    if outcome["statusCode"] not in (SUCCESS, APPLICATION_ERROR):
        raise RefusalError(400, "The action failed. Its log says why.")
    result = outcome["result"] if outcome["statusCode"] == SUCCESS else outcome["result"]["error"]
    if extension == "http":
        return _http_response(result)
    if extension == "json":
        if isinstance(result, dict | list):
            return json_response(200, result)
        raise RefusalError(400, "The action's result is neither an object nor an array.")
    value = result.get("body", result.get(extension, _MISSING)) if isinstance(result, dict) else result
    if extension == "text":
        if value is _MISSING:
            raise RefusalError(404, 'The action\'s result has neither "body" nor "text".')
        return WebResponse(200, [("content-type", "text/plain; charset=UTF-8")], _utf8(to_text(value)))
    if not isinstance(value, str):
        raise RefusalError(400, f'The action\'s result has no string in "body" or "{extension}".')
    return WebResponse(200, [("content-type", "image/svg+xml" if extension == "svg" else _HTML)], _utf8(value))


def with_cors(response: WebResponse, request: WebRequest, options: Object) -> WebResponse:
    if options.get("customOptions"):
        return response
    cors = {
        "access-control-allow-origin": "*",
        "access-control-allow-methods": ", ".join(_METHODS),
        "access-control-allow-headers": request.headers.get("access-control-request-headers", _USUAL_HEADERS),
    }
    own = dict(response.headers)
    return response._replace(headers=response.headers + [line for line in cors.items() if line[0] not in own])


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def _authenticate(request: WebRequest, auth: str | None, secret: str | None) -> None:
    if auth == "user":
        raise RefusalError(401, "This action needs Basic credentials, at its /api/v1/web address.")
    given = request.headers.get("x-require-whisk-auth")
    if auth and (given is None or secret is None or not hmac.compare_digest(_utf8(given), _utf8(secret))):
        raise RefusalError(401, "This action needs its secret in the header X-Require-Whisk-Auth.")


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _is_json_type(media_type: str) -> bool:
    return media_type == _JSON or media_type.endswith("+json")


def _type_of_body(request: WebRequest) -> str:
    if (size := len(request.body)) > MAX_PAYLOAD_BYTES:
        raise RefusalError(413, f"The request has {size} bytes, and an action takes at most {MAX_PAYLOAD_BYTES}.")
    return _media_type(request.headers.get("content-type", ""))


def _body_as_text(request: WebRequest, media_type: str) -> str:
    if not _TEXT_TYPE.fullmatch(media_type):
        return base64.b64encode(request.body).decode()
    is_latin = re.search(r'charset="?iso-8859-1\b', request.headers["content-type"], re.IGNORECASE)
    return request.body.decode("latin-1" if is_latin else "utf-8", "replace")


def _form_fields(text: str) -> Object:
    return dict(parse_qsl(text, keep_blank_values=True))


def _fields(request: WebRequest, final_names: list[str]) -> Object:
    body = _parse_body(request)
    given = _form_fields(request.query) | (body if isinstance(body, dict) else {})
    if taken := [name for name in (*_RESERVED, *final_names) if name in given]:
        raise RefusalError(400, f"The request may not set these parameters: {', '.join(taken)}.")
    return given if isinstance(body, dict) else given | {"__ow_body": body}


def _parse_body(request: WebRequest) -> Any:
    media_type = _type_of_body(request)
    if not request.body:
        return {}
    if media_type == "application/x-www-form-urlencoded":
        return _form_fields(request.body.decode(errors="replace"))
    if not _is_json_type(media_type):
        return _body_as_text(request, media_type)
    if (value := parse_or(request.body.decode("utf-8-sig", "replace"), _MISSING)) is _MISSING:
        raise RefusalError(400, "The request body is not valid JSON.")
    return value


def _http_response(result: object) -> WebResponse:
    if not isinstance(result, dict):
        raise RefusalError(400, "The action's result is not an object.")
    body = result.get("body")
    is_empty = body is None or body == ""
    status = _status_of(result.get("statusCode", 204 if is_empty else 200))
    headers = _headers_of(result.get("headers", {}))
    if is_empty or status in (204, 304):
        return WebResponse(status, headers)
    content_type = next((value for name, value in headers if name == "content-type"), None)
    if content_type is None:
        content_type = _HTML if isinstance(body, str) else _JSON
        headers.append(("content-type", content_type))
    return WebResponse(status, headers, _bytes_of(body, _media_type(content_type)))


def _status_of(given: object) -> int:
    if not re.fullmatch(r"[2-5][0-9][0-9]", text := to_text(given)):
        raise RefusalError(400, 'The action\'s "statusCode" must be a whole number from 200 to 599.')
    return int(text)


def _headers_of(given: object) -> Headers:
    if not isinstance(given, dict):
        raise RefusalError(400, 'The action\'s "headers" must be an object.')
    headers = []
    for spelled, values in given.items():
        name = spelled.lower()
        for value in values if isinstance(values, list) else [values]:
            text = _utf8(to_text(value)).decode("latin-1") if isinstance(value, str | int | float) else "\n"
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(text)):
                quoted = to_json(spelled).decode()
                raise RefusalError(400, f"The action's header {quoted} has a name or value that HTTP forbids.")
            if not _NOT_AN_ACTIONS.fullmatch(name):
                headers.append((name, text))
    return headers


def _bytes_of(body: object, media_type: str) -> bytes:
    is_json = _is_json_type(media_type)
    if not isinstance(body, str):
        if is_json:
            return to_json(body)
        raise RefusalError(400, f'The action\'s "body" must be a string for the type {media_type}.')
    is_base64 = _BASE64.fullmatch(body) and len(body.rstrip("=")) % 4 != 1
    if (not is_base64 or len(body) % 4 != 0) if is_json else _TEXT_TYPE.fullmatch(media_type):
        return _utf8(body)
    if is_base64:
        return base64.b64decode(body + "==")
    raise RefusalError(400, f'The action\'s "body" must be in base64 for the type {media_type}.')
