from typing import Literal

ErrorCode = Literal[
    "INVALID_ARGUMENT",
    "NOT_AUTHORIZED",
    "TOO_MANY_REQUESTS",
    "STATE_NOT_ENABLED",
    "STATE_CONFLICT",
    "STATE_NOT_JSON",
    "STATE_VALUE_TOO_LARGE",
    "STATE_TOO_MANY_KEYS",
    "STATE_FULL",
    "STATE_UNAVAILABLE",
    "FUNCTION_NOT_FOUND",
    "CALL_TOO_DEEP",
    "INVOKE_NOT_ENABLED",
    "INVOKE_TOO_LARGE",
    "INVOKE_TIMEOUT",
    "INVOKE_UNAVAILABLE",
    "INVOKE_FAILED",
]


class ServiceError(Exception):
    """What `isomer.state` and `isomer.invoke` raise. Branch on `code`."""

    def __init__(self, code: ErrorCode, *sentences: str | None) -> None:
        super().__init__(" ".join(text if text[-1] in ".?!" else f"{text}." for text in sentences if text))
        self.code = code


def invalid(message: str) -> ServiceError:
    return ServiceError("INVALID_ARGUMENT", message)
