"""Does, while the runtime is still a spare, what a first call would otherwise have to."""

import gc

from flask import request

from .application import Application


def _throwaway() -> object:
    return {"query": request.args.get("name"), "body": request.get_json(), "url": request.url}


def warm_up() -> None:
    """Flask and its libraries import modules and compile patterns when they first need them."""
    application = Application()
    application.handler = _throwaway
    application.test_client().post("/warm?name=up", json={}).close()
    # No collection need look at the runtime's own objects again.
    gc.freeze()
