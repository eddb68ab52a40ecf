"""Which file and which function an entry point means."""

import os
from typing import NamedTuple

MAX_LISTED = 20


class LoadError(Exception):
    """Its message is for the function's author."""


class Entry(NamedTuple):
    root: str
    """The package's folder."""
    file: str | None
    """Set if the package is this one file."""
    module: str
    function: str


def split_entry_point(text: str) -> tuple[str, str]:
    """Fission's `module.function` or `function`, and also `lib/module.py`. An empty module is the default one."""
    dotted = text.removeprefix("./").replace("/", ".")
    if dotted.endswith(".py"):
        return dotted.removesuffix(".py"), "main"
    module, _, function = dotted.rpartition(".")
    return module.removesuffix(".py"), function or "main"


def has_module(root: str, module: str) -> bool:
    """Whether the first name of `module` is a file or folder of `root`, in any form that Python imports."""
    top = module.partition(".")[0]
    return os.path.isdir(os.path.join(root, top)) or any(
        name.partition(".")[0] == top and name.endswith((".py", ".pyc", ".so")) for name in os.listdir(root)
    )


def find_entry(filepath: str, entry_point: str) -> Entry:
    path = os.path.abspath(filepath)
    module, function = split_entry_point(entry_point)
    if os.path.isfile(path):
        return Entry(os.path.dirname(path), path, module, function)
    if not os.path.isdir(path):
        raise LoadError(f"There is no code at {path}.")
    if has_module(path, module or "main"):
        return Entry(path, None, module or "main", function)
    if not module and entry_point and has_module(path, function):
        return Entry(path, None, function, "main")
    names = sorted(os.listdir(path))
    scripts = [name.removesuffix(".py") for name in names if name.endswith(".py") and name != "__init__.py"]
    if not module and len(scripts) == 1:
        return Entry(path, None, scripts[0], function)
    raise LoadError(
        f"The package has no {(module or 'main').replace('.', '/')}.py. Give the entry point as module.function. "
        f"The package holds: {listed(names)}."
    )


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return (", ".join(names[:MAX_LISTED]) or "nothing") + more
