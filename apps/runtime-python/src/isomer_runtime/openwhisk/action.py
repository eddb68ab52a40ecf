"""What the Function's variables say of its action."""

import os
from collections.abc import Callable
from typing import Any

from ..load.entry import LoadError
from ..load.function import ACTION_VARIABLE
from .values import Object, parse_or, to_text


def _read(name: str, empty: str, is_valid: Callable[[Any], bool], form: str) -> Any:
    value = parse_or(os.environ.get(name) or empty, None)
    if not is_valid(value):
        raise LoadError(f"{name} must be JSON such as {form}.")
    return value


def _has_text(value: object, key: str) -> bool:
    return isinstance(value, dict) and isinstance(value.get(key), str)


def _read_list(name: str) -> Any:
    def is_valid(value: object) -> bool:
        return isinstance(value, list) and all(_has_text(one, "key") for one in value)

    return _read(name, "[]", is_valid, '[{"key":"width","value":64}]')


class Action:
    def __init__(self) -> None:
        """Reads the variables and removes them: they may be too long to pass to a child process."""
        own, inherited = "OPENWHISK_PARAMETERS", "OPENWHISK_PACKAGE_PARAMETERS"
        feeds, secret = "OPENWHISK_FEEDS", "OPENWHISK_WEB_SECRET"
        description = _read(ACTION_VARIABLE, "", lambda value: _has_text(value, "name"), '{"name":"/guest/hello"}')
        self.name: str = description["name"]
        self.version: str = description.get("version", "0.0.1")
        self.main: str = description.get("main") or "main"
        self.timeout_ms: int = description.get("timeoutMs", 60_000)
        self.web: Object | None = description.get("web")
        self.feeds: dict[str, Object] = _read(
            feeds, "{}", lambda value: isinstance(value, dict), '{"topic:orders":{"isJSONData":true}}'
        )
        self.web_secret = os.environ.get(secret)
        self._parameters: list[Object] = _read_list(own)
        self._package_parameters: list[Object] = _read_list(inherited)
        bound = [one["key"] for one in self.defaults([]) if one.get("value") is not None]
        self.final_names: list[str] = bound if description.get("final") else []
        for name in (ACTION_VARIABLE, own, inherited, feeds, secret):
            os.environ.pop(name, None)

    def defaults(self, binding: list[Object]) -> list[Object]:
        """Later layers win, key by key."""
        return list({one["key"]: one for one in (*self._package_parameters, *binding, *self._parameters)}.values())


def init_variables(defaults: list[Object]) -> dict[str, str]:
    return {
        one["key"]: "" if one.get("value") is None else to_text(one["value"]) for one in defaults if one.get("init")
    }


def arguments_for(defaults: list[Object], payload: Object) -> Object:
    return {one["key"]: one.get("value") for one in defaults if not one.get("init")} | payload
