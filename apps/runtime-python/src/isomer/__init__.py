"""What Isomer offers a function: `from isomer import state, invoke`."""

from isomer_runtime.calls.background import wait_until
from isomer_runtime.services.answer import Answer
from isomer_runtime.services.errors import ServiceError
from isomer_runtime.services.functions import Invocation, invocation_status, invoke, invoke_async
from isomer_runtime.services.state import Entry, Page, State

__all__ = [
    "Answer",
    "Entry",
    "Invocation",
    "Page",
    "ServiceError",
    "invocation_status",
    "invoke",
    "invoke_async",
    "state",
    "wait_until",
]

state = State()
