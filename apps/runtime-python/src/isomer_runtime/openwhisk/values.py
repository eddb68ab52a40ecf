"""JSON as JavaScript reads and writes it."""

import json
import math
from typing import Any

Object = dict[str, Any]


def to_json(value: object) -> bytes:
    # Half of a surrogate pair has no UTF-8, and its replacement here is its escape in JSON.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def to_text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"JSON has no {text}.")
    return number


def parse_or(text: str | bytes, otherwise: object) -> Any:
    try:
        return json.loads(text, parse_constant=_finite, parse_float=_finite)
    except (ValueError, RecursionError):
        return otherwise
