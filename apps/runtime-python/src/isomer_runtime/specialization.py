"""The request that gives the runtime its function."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from .settings import Settings

NEEDS = (
    'The body must be a JSON object with "filepath" and, in "isomer" if that is given, '
    '"slots" and "timeoutSeconds" above 0.'
)

Grant = dict[str, str]


@dataclass(frozen=True)
class Specialization:
    """The parts that this runtime acts on, with Fission's defaults."""

    filepath: str
    entry_point: str = ""
    uid: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    slots: float = float("inf")
    once_only: bool = False
    timeout_seconds: float = 60
    streaming: bool = False
    state_grant: Grant | None = None
    invoke_grant: Grant | None = None


def version_one(settings: Settings) -> Specialization:
    return Specialization(os.path.join(settings.code_directory, "user"))


def parse_specialization(body: bytes) -> Specialization | None:
    """The body of `POST /v2/specialize`; None if it is not one."""
    try:
        request = json.loads(body)
        filepath = request["filepath"]
        if not isinstance(filepath, str) or not filepath:
            return None
        entry_point = (request.get("functionName") or "").strip()
        uid = (request.get("FunctionMetadata") or {}).get("uid") or ""
        return Specialization(filepath, entry_point, uid, **_terms(request.get("isomer")))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None


def _terms(isomer: Any) -> dict[str, Any]:
    if isomer is None:
        return {}
    if not (isomer["slots"] >= 1 and isomer["timeoutSeconds"] > 0):
        raise ValueError(NEEDS)
    grants = isomer.get("grants") or {}
    return {
        "variables": dict(isomer.get("env") or {}),
        "slots": isomer["slots"],
        "once_only": bool(isomer.get("onceOnly")),
        "timeout_seconds": isomer["timeoutSeconds"],
        "streaming": bool(isomer.get("streaming")),
        "state_grant": grants.get("state"),
        "invoke_grant": grants.get("invoke"),
    }
