"""Work that goes on after a call's answer."""

import threading
from collections.abc import Callable
from typing import ParamSpec

from flask import copy_current_request_context, has_request_context

from ..application import report_failure
from ..services.errors import ServiceError, invalid
from .scope import current_scope

P = ParamSpec("P")

MAX_BACKGROUND_THREADS = 256

_room = threading.BoundedSemaphore(MAX_BACKGROUND_THREADS)


def wait_until(work: Callable[P, object], /, *args: P.args, **options: P.kwargs) -> None:
    """Starts `work` on a thread, and keeps the instance alive until it returns or the function's timeout is up."""
    scope = current_scope()
    if scope is None:
        raise invalid("wait_until works only during a call.")
    if not callable(work):
        raise invalid("wait_until takes a function and its arguments, as in wait_until(send, order).")
    in_context = copy_current_request_context(work) if has_request_context() else work
    if not _room.acquire(blocking=False):
        raise ServiceError("TOO_MANY_REQUESTS", f"This instance already runs {MAX_BACKGROUND_THREADS} such jobs.")
    let_go = scope.hold()

    def run() -> None:
        try:
            in_context(*args, **options)
        except BaseException as error:
            report_failure(error, "The work given to wait_until")
        finally:
            _room.release()
            let_go()

    threading.Thread(target=run, daemon=True).start()
