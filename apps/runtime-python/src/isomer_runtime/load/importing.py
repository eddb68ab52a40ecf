"""Imports a function's module, beside the runtime's own."""

import contextlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import site
import sys
from collections.abc import Callable, Iterator
from types import ModuleType

from .entry import Entry, LoadError, listed

Handler = Callable[..., object]

# Fission's name for a function that is one file.
SINGLE_MODULE = "mod"
# Holds an entry module whose own name is taken, such as `email`.
OWN_PACKAGE = "isomer_function"


def load_handler(entry: Entry) -> Handler:
    with undone_on_failure(entry.root):
        return function_of(import_file(entry.file) if entry.file else _import_from_folder(entry), entry)


@contextlib.contextmanager
def undone_on_failure(root: str) -> Iterator[None]:
    """After a failure, nothing of the package is left, so that it can be tried again."""
    path_before, modules_before = list(sys.path), set(sys.modules)
    try:
        yield
    except BaseException:
        sys.path[:] = path_before
        for name in set(sys.modules) - modules_before:
            if name == OWN_PACKAGE or _is_from(root, getattr(sys.modules[name], "__spec__", None)):
                del sys.modules[name]
        raise


def _is_from(root: str, spec: importlib.machinery.ModuleSpec | None) -> bool:
    places = [spec.origin or "", *(spec.submodule_search_locations or [])] if spec else []
    return any(place.startswith(root + os.sep) for place in places)


def import_file(file: str, name: str = SINGLE_MODULE) -> ModuleType:
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    # It has no extension, so no loader would be chosen for it.
    loader = importlib.machinery.SourceFileLoader(name, file)
    spec = importlib.machinery.ModuleSpec(name, loader, origin=file)
    spec.has_location = True
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(code, vars(module))
    return module


def add_to_path(folder: str) -> None:
    # After the standard library and before the runtime's packages, so that a function gets the versions that it
    # brought. What the runtime itself runs on has been imported by now, and stays.
    installed = site.getsitepackages()
    sys.path.insert(next((at for at, path in enumerate(sys.path) if path in installed), len(sys.path)), folder)
    importlib.invalidate_caches()
    _mention_unused_copies(folder)


def _import_from_folder(entry: Entry) -> ModuleType:
    add_to_path(entry.root)
    if _is_from(entry.root, importlib.util.find_spec(entry.module.partition(".")[0])):
        return importlib.import_module(entry.module)
    spec = importlib.machinery.ModuleSpec(OWN_PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [entry.root]
    sys.modules[OWN_PACKAGE] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{OWN_PACKAGE}.{entry.module}")


def _distributions(folder: str) -> dict[str, str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    pairs = (name.removesuffix(".dist-info").lower().partition("-") for name in names if name.endswith(".dist-info"))
    return {name: version for name, _, version in pairs}


def _mention_unused_copies(root: str) -> None:
    brought = {name: version for name, version in _distributions(root).items() if name in sys.modules}
    for folder in site.getsitepackages() if brought else []:
        for name, version in _distributions(folder).items():
            if brought.get(name, version) != version:
                print(f"The package has {name} {brought[name]}, but gets the runtime's {version}.", file=sys.stderr)


def function_of(module: ModuleType, entry: Entry) -> Handler:
    handler: object = getattr(module, entry.function, None)
    if callable(handler):
        return handler
    own = [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
    ]
    subject = "The file" if entry.file else f'The module "{entry.module}"'
    raise LoadError(
        f'{subject} has no function "{entry.function}". Define it, or name another as the entry point. '
        f"It defines: {listed(own)}."
    )
