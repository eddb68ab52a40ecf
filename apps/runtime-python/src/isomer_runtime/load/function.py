"""Turns the process into the function's: its variables, its working directory, and then its code."""

import inspect
import os
import sys
import time
from typing import NamedTuple

from ..application import Application
from ..services import granted
from ..settings import parse_body_limit, remove_control_variables
from ..specialization import Specialization
from .entry import LoadError, find_entry
from .explain import explain
from .importing import Handler, load_handler

# Set for an OpenWhisk action, whose adapter no other function should wait for.
ACTION_VARIABLE = "OPENWHISK_ACTION"


class Function(NamedTuple):
    application: Application
    body_limit: int
    takes_socket: bool


def load_function(specialization: Specialization, application: Application) -> Function:
    _put_own_python_on_path()
    os.environ.update(specialization.variables)
    remove_control_variables(os.environ)
    time.tzset()
    body_limit = parse_body_limit(os.environ.get("BODY_PARSER_LIMIT", ""))
    if os.environ.get(ACTION_VARIABLE):
        from ..openwhisk.adapter import Adapter

        granted.use(specialization)
        application.handler = Adapter(specialization)
        return Function(application, body_limit, takes_socket=False)
    entry = find_entry(specialization.filepath, specialization.entry_point)
    os.chdir(entry.root)
    os.environ["PWD"] = application.root_path = entry.root
    granted.use(specialization)
    try:
        _start_sentry()
        # Fission loads code during a request, and so code uses `current_app` as it loads.
        with application.test_request_context():
            application.handler = load_handler(entry)
    except BaseException as error:
        raise LoadError(explain(entry, error)) from None
    return Function(application, body_limit, _takes_socket(application.handler))


def _put_own_python_on_path() -> None:
    """So that in standalone too, a child process called `python3` has the same version and packages."""
    folder, path = os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)
    if folder not in path.split(os.pathsep):
        os.environ["PATH"] = folder + os.pathsep + path


def _start_sentry() -> None:
    """As Fission's runtime does. The library reads `SENTRY_RELEASE` and finds Flask by itself."""
    if dsn := os.environ.get("SENTRY_DSN"):
        import sentry_sdk

        sentry_sdk.init(dsn=dsn)


def _takes_socket(handler: Handler) -> bool:
    try:
        inspect.signature(handler).bind("socket", "clients")
    except (TypeError, ValueError):
        return False
    return True
