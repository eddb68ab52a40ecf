"""Starts the runtime: `python apps/runtime-python/src`."""

import os
import signal
import sys

from isomer_runtime.mounts import redirect_mounts
from isomer_runtime.settings import SettingError, take_settings


def start() -> None:
    # A container's first process ignores a signal that it has no handler for, and the imports below take a while.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    try:
        settings = take_settings(os.environ)
        # Before the imports, since some modules keep their own references to the functions that this replaces.
        redirect_mounts(settings.mounts)
        from isomer_runtime.process import Process

        process = Process(settings)
    except (SettingError, OSError) as error:
        sys.exit(f"The Python runtime could not start: {error}")
    process.run()


if __name__ == "__main__":
    start()
