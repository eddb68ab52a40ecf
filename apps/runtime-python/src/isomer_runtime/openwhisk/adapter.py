"""The handler that stands between the runtime and an action."""

import copy
import os
import sys
import threading
import time
import uuid

from flask import Response, request

from ..calls.scope import current_scope
from ..calls.wsgi import AS_SENT
from ..load.entry import LoadError
from ..load.importing import Handler
from ..specialization import Specialization
from .action import Action, arguments_for, init_variables
from .activations import Activations
from .callers import answer
from .code import ActionCode
from .results import call_main, failure
from .values import Object
from .web import WebRequest


class _Response(Response):
    default_mimetype = None


def _now() -> int:
    return time.time_ns() // 1_000_000


class Adapter:
    def __init__(self, specialization: Specialization) -> None:
        self._action = Action()
        self._code = ActionCode(specialization.filepath, self._action.main)
        self._activations = Activations(may_overlap=specialization.slots != 1)
        self._api_host = os.environ.get("__OW_API_HOST")
        self._main: Handler | None = None
        self._loading = threading.Lock()

    def __call__(self) -> Response:
        scope = current_scope()
        assert scope, "The runtime calls a handler within a call."
        call_id = scope.call_id.replace("-", "") or uuid.uuid4().hex
        sent = request.environ[AS_SENT]
        fields = {name.decode("latin-1"): value.decode("latin-1") for name, value in sent["headers"]}
        path, query = sent["raw_path"].decode("latin-1"), sent["query_string"].decode("latin-1")
        asked = WebRequest(request.method, fields, path, query, request.get_data())
        status, headers, body = answer(
            asked, self._action, call_id, lambda envelope: self._run(envelope, call_id, fields)
        )
        return _Response(body, status, headers)

    def _run(self, envelope: Object, call_id: str, headers: dict[str, str]) -> Object:
        action, value, start = self._action, envelope["value"], _now()
        activation_id = envelope.get("activationId", call_id)
        defaults = action.defaults(envelope.get("binding", []))
        variables = {
            # An action sees no headers, and these are OpenTelemetry's names for them in an environment.
            "TRACEPARENT": headers.get("traceparent"),
            "TRACESTATE": headers.get("tracestate"),
            **init_variables(defaults),
            "__OW_API_HOST": envelope.get("apiHost", self._api_host),
            "__OW_NAMESPACE": envelope.get("namespace", action.name.removeprefix("/").partition("/")[0]),
            "__OW_ACTION_NAME": action.name,
            "__OW_ACTION_VERSION": action.version,
            "__OW_ACTIVATION_ID": activation_id,
            "__OW_TRANSACTION_ID": envelope.get("transactionId", activation_id),
            "__OW_DEADLINE": str(start + action.timeout_ms),
        }
        is_whole = isinstance(value, list)
        with self._activations.running(variables) as logs:
            # A copy, since an action may change its argument.
            verdict = self._call(value if is_whole else copy.deepcopy(arguments_for(defaults, value)))
        end = _now()
        if end - start - verdict.get("initTime", 0) > action.timeout_ms:
            verdict |= failure(f"The action exceeded its time limits of {action.timeout_ms} milliseconds.")
            verdict["timedOut"] = True
        return {"activationId": activation_id, "start": start, "end": end, **verdict, "logs": logs}

    def _call(self, argument: object) -> Object:
        timing = {}
        with self._loading:
            if not self._main:
                start = _now()
                try:
                    self._main = self._code.load()
                except LoadError as error:
                    message = f"The action could not be loaded: {error}"
                    print(message, file=sys.stderr)
                    return failure(message) | {"initTime": _now() - start}
                timing = {"initTime": _now() - start}
        return call_main(self._main, argument) | timing
