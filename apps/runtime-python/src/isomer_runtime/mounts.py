"""Makes Python find `/secrets` and `/configs`, which functions hard-code, in the folders that stand in for them."""

import builtins
import functools
import io
import os
from collections.abc import Callable, Mapping
from typing import Any

# `os.path`, `pathlib`, `glob` and `shutil` all go through these.
_OS_READERS = ("open", "stat", "lstat", "access", "readlink", "listdir", "scandir")


def _is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(f"{directory}/")


def mounted_path(path: str, mounts: Mapping[str, str]) -> str | None:
    """Where a path under a mount really is; None for any other path."""
    if not path.startswith("/") or not any(mount in path for mount in mounts):
        return None
    clean = os.path.normpath("/" + path.lstrip("/"))
    if any(_is_within(clean, directory) for directory in mounts.values()):
        return None
    return next((real + clean[len(mount) :] for mount, real in mounts.items() if _is_within(clean, mount)), None)


class _Redirected:
    """No plain function, which unlike the built-in one would become a method of a class that keeps it."""

    def __init__(self, original: Callable[..., object], mounts: Mapping[str, str]) -> None:
        functools.update_wrapper(self, original)
        self._original = original
        self._mounts = mounts

    def __call__(self, *args: Any, **options: Any) -> object:
        if args:
            return self._original(self._real(args[0]), *args[1:], **options)
        for name in options.keys() & {"file", "path"}:
            options[name] = self._real(options[name])
        return self._original(**options)

    def _real(self, path: object) -> object:
        if not isinstance(path, str | bytes | os.PathLike):
            return path
        real = mounted_path(os.fsdecode(path), self._mounts)
        if real is None:
            return path
        return os.fsencode(real) if isinstance(os.fspath(path), bytes) else real


def redirect_mounts(mounts: Mapping[str, str]) -> None:
    if not mounts:
        return
    absolute = {path: os.path.abspath(directory) for path, directory in mounts.items()}
    vars(builtins)["open"] = vars(io)["open"] = _Redirected(open, absolute)
    for name in _OS_READERS:
        original = getattr(os, name)
        redirected = _Redirected(original, absolute)
        setattr(os, name, redirected)
        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in abilities:
                abilities.add(redirected)
