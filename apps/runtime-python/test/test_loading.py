import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import CONTROL, Runtime, write_files
from isomer_runtime.load.entry import find_entry

MAIN = "def main(): return 'hello'\n"


@pytest.fixture(scope="module")
def spare(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runtime]:
    """No load succeeds on it, so each case also shows that the one before left nothing behind."""
    with Runtime(tmp_path_factory.mktemp("spare")) as started:
        yield started


@pytest.mark.parametrize(
    ("files", "entry_point", "message"),
    [
        ({"main.py": "x = 1\ndef main(:\n"}, "", "main.py:2: SyntaxError: "),
        (
            {"main.py": "import lib.db", "lib/db.py": "import json\njson.loads('')"},
            "",
            "lib/db.py:2: JSONDecodeError: ",
        ),
        ({"main.py": "import lib.db", "lib/db.py": "if 1:\npass"}, "", "lib/db.py:2: IndentationError: "),
        ({"main.py": "import absent"}, "", "main.py:1: ModuleNotFoundError: No module named 'absent'. Put it in"),
        ({"main.py": "raise SystemExit(2)"}, "", "main.py:1: SystemExit: 2. The code exited"),
        ({"main.py": MAIN}, "run", 'The module "main" has no function "run". '),
        ({"a.py": MAIN, "b.py": MAIN}, "", "The package has no main.py. "),
        ({"a.py": MAIN}, "os.getcwd", "The package has no os.py. "),
        ({"email.py": "1 / 0"}, "email.main", "email.py:1: ZeroDivisionError"),
        ({"email.py": "int('x')"}, "email.main", "email.py:1: ValueError"),
    ],
)
def test_a_load_error_gives_the_place(
    spare: Runtime, tmp_path: Path, files: dict[str, str], entry_point: str, message: str
) -> None:
    reply = spare.specialize(write_files(tmp_path, files), entry_point)
    assert reply.status == 500
    assert json.loads(reply.body)["message"].startswith(message)


def test_a_spare_takes_no_calls_and_no_orders_without_the_token(spare: Runtime) -> None:
    assert spare.call().refusal == "gone"
    assert spare.call("/specialize", "POST").refusal == "gone"
    assert spare.call("/v2/specialize", "POST", "{}", CONTROL).status == 400
    assert spare.call("/healthz").status == 200


@pytest.mark.parametrize(
    ("names", "entry_point", "expected"),
    [
        (["main.py", "a.py"], "", ("main", "main")),
        (["main.py", "a.py"], "run", ("main", "run")),
        (["a.py", "__init__.py"], "", ("a", "main")),
        (["a.py"], "run", ("a", "run")),
        (["a.py", "b.py"], "b", ("b", "main")),
        (["a.py", "b.py"], "b.py", ("b", "main")),
        (["lib/a.py"], "lib.a.run", ("lib.a", "run")),
        (["lib/a.py"], "./lib/a.py.run", ("lib.a", "run")),
    ],
)
def test_entry_points(tmp_path: Path, names: list[str], entry_point: str, expected: tuple[str, str]) -> None:
    entry = find_entry(str(write_files(tmp_path, dict.fromkeys(names, ""))), entry_point)
    assert (entry.module, entry.function) == expected


def test_version_one_loads_a_file_as_people_save_it(runtime: Runtime) -> None:
    (runtime.folder / "user").write_text("\n(")
    assert b"user:2: SyntaxError" in runtime.call("/specialize", "POST", headers=CONTROL).body
    (runtime.folder / "user").write_bytes("\ufeffdef main():\r\n  return 'é' + __file__[-5:]\r\n".encode())
    assert [runtime.call("/specialize", "POST", headers=CONTROL).status for _ in range(2)] == [200, 200]
    assert runtime.call().body == "é/user".encode()
    assert runtime.specialize(runtime.folder / "user").status == 400


def test_a_package_has_its_own_libraries_but_the_runtimes_flask(runtime: Runtime) -> None:
    app = """
        import dateutil.parser, requests
        from flask import current_app, render_template, request
        from . import sibling
        current_app.config["NAME"] = sibling.NAME
        def run():
            return render_template("page.html", version=requests.VERSION, text=open("text.txt").read())
    """
    files = {
        "shop/app.py": app,
        "shop/sibling.py": "NAME = 'shop'",
        "templates/page.html": "{{ config.NAME }} {{ version }} {{ text }} {{ request.path }}",
        "text.txt": "<b>",
        "requests/__init__.py": "VERSION = 'own'",
        "Flask-0.1.dist-info/METADATA": "",
        **{f"{name}/__init__.py": "raise Exception" for name in ("flask", "werkzeug", "jinja2", "h11", "json")},
    }
    assert runtime.specialize(write_files(runtime.folder / "code", files), "shop.app.run").status == 200
    assert runtime.call("/static/text.txt").body == b"shop own &lt;b&gt; /static/text.txt"
    runtime.logged("The package has flask 0.1, but gets the runtime's 3.")
