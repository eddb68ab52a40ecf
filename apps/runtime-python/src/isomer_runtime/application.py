"""The Flask application that a function runs in."""

import asyncio
import logging
import sys
import traceback
from collections.abc import Callable, Coroutine
from types import TracebackType
from typing import Any, cast

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.routing import Rule

from .services.answer import Answer

# In a request's WSGI environment: the answer is all in memory, and no code of the function's runs after it.
IS_SETTLED = "isomer.settled"

_LOG_FORMAT = logging.Formatter("%(asctime)s - %(levelname)s - %(message)s")
_ExceptionInfo = tuple[type, BaseException, TracebackType] | tuple[None, None, None]


class Application(Flask):
    """Gives every method and every path to the function."""

    handler: Callable[..., object]

    def __init__(self) -> None:
        super().__init__("function", root_path="/")
        # The route stays, for a function that names a folder to serve.
        self.static_folder = None
        # The whole body has a bound already.
        self.config["MAX_FORM_MEMORY_SIZE"] = None
        for pattern in ("/", "/<path:path>"):
            self.url_map.add(Rule(pattern, endpoint="userfunc_call"))
        self.url_map.update()

    def dispatch_request(self) -> ResponseReturnValue:
        if request.endpoint == "static" and self.has_static_folder:
            return super().dispatch_request()
        result = self.ensure_sync(self.handler)()
        if result is None:
            raise TypeError("The function returned None. Return a string, bytes, a dict, a list or a Response.")
        if isinstance(result, Answer):
            return Response(result.body, result.status, result.headers)
        return cast("ResponseReturnValue", result)

    def process_response(self, response: Response) -> Response:
        response = super().process_response(response)
        request.environ[IS_SETTLED] = response.is_sequence and not response._on_close
        return response

    def async_to_sync(self, func: Callable[..., Coroutine[Any, Any, Any]]) -> Callable[..., Any]:
        return lambda *args, **options: asyncio.run(func(*args, **options))

    def log_exception(self, exc_info: _ExceptionInfo) -> None:
        if exc_info[1]:
            report_failure(exc_info[1])


def report_failure(error: BaseException, subject: str = "The function") -> None:
    """Prints the stack from the first frame that is neither the runtime's nor Flask's."""
    stack = error.__traceback__
    while stack and stack.tb_frame.f_globals.get("__name__", "").startswith(("flask.", "isomer_runtime.")):
        stack = stack.tb_next
    sys.stderr.write(f"{subject} failed: {''.join(traceback.format_exception(type(error), error, stack))}")


def set_up_logging() -> None:
    """The root logger gets no handler, since `logging.basicConfig` would then do nothing for a function."""
    own = logging.StreamHandler(sys.stdout)
    own.setFormatter(_LOG_FORMAT)
    logger = logging.getLogger("function")
    logger.addHandler(own)
    logger.propagate = False
    others = logging.StreamHandler(sys.stderr)
    others.setFormatter(_LOG_FORMAT)
    others.setLevel(logging.INFO)
    logging.lastResort = others
    logging.getLogger().setLevel(logging.DEBUG)
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
    logging.getLogger("uvicorn.access").propagate = False
    logging.getLogger("asyncio").setLevel(logging.WARNING)
