"""Between a function's values and the bytes and headers that carry them."""

import json
import math
import re
from datetime import timedelta
from typing import Any, Literal, get_args
from urllib.parse import quote

from ..protocol import MAX_KEY_BYTES, STATE_PATH
from .errors import ServiceError, invalid

Format = Literal["json", "text", "bytes"]
Duration = float | str | timedelta

# Go's durations end at 292 years.
MAX_TTL_SECONDS = 9_000_000_000
_DURATION = re.compile(r"0|(\d+(\.\d+)?(ms|s|m|h))+", re.ASCII)


def key_path(key: object) -> str:
    if not isinstance(key, str):
        raise invalid(f"A key must be a string, not {type(key).__name__}.")
    if key in ("", ".", ".."):
        raise invalid('A key cannot be empty, "." or "..", which URLs drop. Give it a prefix.')
    return f"{STATE_PATH}/{quote(key_bytes('A key', key), safe='')}"


def key_bytes(subject: str, text: str) -> bytes:
    if re.search("[\0\ud800-\udfff]", text):
        raise invalid(f"{subject} must be Unicode text without NUL.")
    if len(encoded := text.encode()) > MAX_KEY_BYTES:
        raise invalid(f"{subject} may take {MAX_KEY_BYTES} bytes in UTF-8, not {len(encoded)}.")
    return encoded


def to_json(value: object, subject: str) -> bytes:
    try:
        # No other language reads NaN.
        return json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid(f"{subject} cannot be made JSON: {error}") from None


def check_format(form: object) -> None:
    if form not in get_args(Format):
        raise invalid(f'"format" is one of {", ".join(get_args(Format))}.')


def encode(value: object, form: Format) -> bytes:
    check_format(form)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if form == "json":
        return to_json(value, "The value")
    if isinstance(value, str):
        return value.encode(errors="replace")
    raise invalid(f'With format="{form}" the value must be a string or bytes.')


def decode(key: str, data: bytes, form: Format) -> Any:
    if form == "bytes":
        return data
    if form == "text":
        return data.decode(errors="replace")
    try:
        return json.loads(data)
    except ValueError:
        fix = 'Read it with format="text" or format="bytes"'
        raise ServiceError("STATE_NOT_JSON", f"The value of {key!r} is not JSON", fix) from None


def duration_of(ttl: object) -> str:
    """Rounded up, since 0 would mean for ever."""
    seconds = ttl.total_seconds() if isinstance(ttl, timedelta) else ttl
    if isinstance(seconds, int | float) and not isinstance(seconds, bool) and 0 <= seconds <= MAX_TTL_SECONDS:
        return f"{math.ceil(seconds * 1000)}ms"
    if isinstance(ttl, str) and _DURATION.fullmatch(ttl):
        return ttl
    raise invalid(f'"ttl" is seconds from 0 to {MAX_TTL_SECONDS}, a timedelta, or a duration such as "10m" or "24h".')


def whole_number(name: str, value: object, least: int) -> str:
    if isinstance(value, int) and not isinstance(value, bool) and value >= least:
        return str(value)
    raise invalid(f'"{name}" is a whole number, {least} or more.')
