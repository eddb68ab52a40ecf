"""Between a request or an answer on the wire and its form in WSGI."""

import io
import re
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

from werkzeug.wsgi import FileWrapper

from ..connection import Exchange, HeaderList
from ..protocol import LINGERS_HEADER, REFUSED_HEADER

FILE_CHUNK_BYTES = 256 * 1024
# In a request's WSGI environment: its ASGI scope, which has the path and the headers as they were sent.
AS_SENT = "isomer.as_sent"

# Those of the connection, and those by which the runtime speaks to the router.
_NOT_A_FUNCTIONS = {"connection", "keep-alive", "transfer-encoding", "upgrade", REFUSED_HEADER, LINGERS_HEADER}
_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9a-z]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def environ_of(exchange: Exchange, body: bytes) -> dict[str, Any]:
    scope = exchange.scope
    # WSGI spells `-` as `_`, so a name with `_` must not replace or extend its twin.
    headers = sorted(exchange.headers.items(), key=lambda header: "_" not in header[0])
    environ: dict[str, Any] = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers}
    declared_length = environ.pop("HTTP_CONTENT_LENGTH", None)
    # The body is whole by now, and Flask would take a chunked one for one of no length.
    environ.pop("HTTP_TRANSFER_ENCODING", None)
    if body or declared_length is not None:
        environ["CONTENT_LENGTH"] = str(len(body))
    if content_type := environ.pop("HTTP_CONTENT_TYPE", None):
        environ["CONTENT_TYPE"] = content_type
    host, port = scope["server"] or ("localhost", 0)
    return environ | {
        "REQUEST_METHOD": exchange.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        AS_SENT: scope,
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope["client"] or ("",))[0].removeprefix("::ffff:"),
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(body),
        "wsgi.errors": sys.stderr,
        "wsgi.file_wrapper": lambda file, _=None: FileWrapper(file, FILE_CHUNK_BYTES),
        "wsgi.multithread": True,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
    }


class Head(NamedTuple):
    status: int
    headers: HeaderList
    length: int | None
    """How many bytes of body go with it, if that is known."""


def head_of(method: str, status_line: str, fields: Iterable[tuple[str, str]]) -> Head:
    """Raises ValueError for what HTTP cannot carry."""
    status = int(status_line.partition(" ")[0])
    if not 200 <= status <= 599:
        raise ValueError(f"The status must be from 200 to 599, not {status}.")
    headers: HeaderList = []
    length = None
    for spelled, value in fields:
        name = spelled.lower()
        if not _NAME.fullmatch(name) or _CONTROL_CHARACTER.search(value):
            raise ValueError(f"The header {spelled!r} has a character that no header may have.")
        if name == "content-length":
            if length is not None or not re.fullmatch(r"[0-9]{1,18}", value):
                raise ValueError(f"Content-Length must be one number, not {value!r}.")
            length = int(value)
        if name not in _NOT_A_FUNCTIONS and not (name == "content-length" and status in (204, 304)):
            headers.append((name.encode(), _bytes_of(value)))
    return Head(status, headers, 0 if method == "HEAD" or status in (204, 304) else length)


def _bytes_of(value: str) -> bytes:
    try:
        return value.encode("latin-1")
    except UnicodeEncodeError:
        return value.encode()
