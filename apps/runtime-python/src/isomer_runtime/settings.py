"""The runtime's variables."""

import re
from collections.abc import MutableMapping
from typing import NamedTuple

DEFAULT_PORT = 8888
DEFAULT_BODY_LIMIT = 32 * 2**20

_CONTROL_VARIABLES = ("RUNTIME_HOST", "RUNTIME_PORT", "USERFUNCVOL", "ISOMER_CONTROL_TOKEN")
_MOUNT_VARIABLES = {"/secrets": "ISOMER_SECRETS_DIR", "/configs": "ISOMER_CONFIGS_DIR"}
_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) *(?:([kmg])i?)?b?", re.ASCII)


class SettingError(Exception):
    pass


class Settings(NamedTuple):
    host: str | None
    """None is every address, of both families."""
    port: int
    code_directory: str
    control_token: str | None
    mounts: dict[str, str]
    """The folder that stands in for each of `/secrets` and `/configs`, where there is one."""


def take_settings(environment: MutableMapping[str, str]) -> Settings:
    """Reads the runtime's own variables, and removes those that are no business of a function's."""
    settings = Settings(
        host=environment.get("RUNTIME_HOST") or None,
        port=parse_port(environment.get("RUNTIME_PORT", "")),
        code_directory=environment.get("USERFUNCVOL") or "/userfunc",
        control_token=environment.get("ISOMER_CONTROL_TOKEN") or None,
        mounts={path: environment[name] for path, name in _MOUNT_VARIABLES.items() if environment.get(name)},
    )
    remove_control_variables(environment)
    return settings


def remove_control_variables(environment: MutableMapping[str, str]) -> None:
    for name in _CONTROL_VARIABLES:
        environment.pop(name, None)


def parse_port(text: str) -> int:
    # A Service named "runtime" makes Kubernetes set the variable to its URL in every pod of the namespace.
    if not text or text.startswith(("tcp://", "udp://", "sctp://")):
        return DEFAULT_PORT
    if re.fullmatch(r"[0-9]{1,5}", text) and int(text) <= 65_535:
        return int(text)
    raise SettingError(f"RUNTIME_PORT must be a number from 0 to 65535, not {text!r}.")


def parse_body_limit(text: str) -> int:
    """Units are powers of 1024, as in the Node.js runtime."""
    if not text.strip():
        return DEFAULT_BODY_LIMIT
    if size := _SIZE.fullmatch(text.strip().lower()):
        power = "kmg".index(size[2]) + 1 if size[2] else 0
        if limit := int(float(size[1]) * 1024**power):
            return limit
    raise SettingError(f"BODY_PARSER_LIMIT must be a size such as 500kb or 64mb, not {text!r}.")
