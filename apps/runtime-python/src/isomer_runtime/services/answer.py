import json
from collections.abc import Iterable
from typing import Any

from werkzeug.datastructures import Headers

_FRAMING = ("connection", "keep-alive", "transfer-encoding", "content-length")


class Answer:
    """What a function answered. A function may return it as its own answer."""

    def __init__(self, status: int, headers: Iterable[tuple[str, str]], body: bytes) -> None:
        self.status = status
        self.headers = Headers([(name, value) for name, value in headers if name.lower() not in _FRAMING])
        self.body = body

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def text(self) -> str:
        return self.body.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        return json.loads(self.body)

    def __repr__(self) -> str:
        return f"<Answer {self.status}, {len(self.body)} bytes>"


def object_in(answer: Answer) -> dict[str, Any]:
    """Empty if the body is no JSON object, as when a proxy has answered."""
    try:
        value = answer.json()
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
