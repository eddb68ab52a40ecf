from flask import request

from isomer import state


def main():
    name = request.args.get("name", "world")
    visits = state.update(f"visits/{name}", lambda count: count + 1, 0)
    print(f"visit {visits} by {name!r}")
    return {"name": name, "visits": visits}
