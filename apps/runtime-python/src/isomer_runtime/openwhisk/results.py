"""What an action's return value or exception amounts to."""

import inspect
import json

from ..application import report_failure
from ..load.explain import advice
from ..load.importing import Handler
from .protocol import APPLICATION_ERROR, DEVELOPER_ERROR, MAX_RESULT_BYTES, SUCCESS
from .values import Object, to_json


def failure(error: object, status_code: int = DEVELOPER_ERROR) -> Object:
    return {"statusCode": status_code, "result": {"error": error}}


def call_main(main: Handler, argument: object) -> Object:
    try:
        value = main(argument)
    except Exception as error:
        report_failure(error, "The action")
        return failure(f"{error}{advice(error)}", APPLICATION_ERROR)
    except BaseException as error:
        report_failure(error, "The action")
        return failure(f"The action did not produce a response: it ended with {error!r}.")
    return _judge(value)


def _judge(value: object) -> Object:
    if inspect.iscoroutine(value):
        value.close()
        return failure("The action returned a coroutine, which is not awaited. Run it with asyncio.run().")
    if not isinstance(value, dict | list | tuple):
        return failure("The action did not return a dictionary or array.")
    try:
        text = to_json(value)
    except (TypeError, ValueError, RecursionError) as error:
        return failure(f"The action's result is not JSON: {error}")
    if len(text) > MAX_RESULT_BYTES:
        sizes = f"{len(text)} > {MAX_RESULT_BYTES} bytes"
        return failure(f"The action produced a response that exceeded the allowed length: {sizes}.", APPLICATION_ERROR)
    result = json.loads(text)
    if isinstance(result, dict) and "error" in result:
        return failure(result["error"], APPLICATION_ERROR)
    return {"statusCode": SUCCESS, "result": result}
