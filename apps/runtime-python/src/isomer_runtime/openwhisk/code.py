"""An action's code, loaded by OpenWhisk's rules."""

import glob
import os
import shutil
import site
import tempfile

from ..application import report_failure
from ..load.entry import Entry, LoadError, listed
from ..load.explain import explain
from ..load.importing import Handler, add_to_path, function_of, import_file, undone_on_failure

# Not `__main__`, so that a guard for running as a script does not fire.
MODULE = "main__"
# As for a zip.
MAX_ENTRIES = 200_000
MAX_BYTES = 2 * 1024**3


class ActionCode:
    def __init__(self, filepath: str, name: str) -> None:
        self._path = os.path.abspath(filepath)
        self._name = name

    def load(self) -> Handler:
        """Raises LoadError. It may then be tried again."""
        if _is_gzip(self._path):
            self._path = _untar(self._path)
        script = self._path if os.path.isfile(self._path) else None
        root = os.path.dirname(script) if script else self._path
        entry = Entry(root, script, "__main__", self._name)
        try:
            os.chdir(root)
            os.environ["PWD"] = root
            with undone_on_failure(root):
                return function_of(import_file(script or _prepare_archive(root), MODULE), entry)
        except LoadError:
            raise
        except BaseException as error:
            report_failure(error, "Loading")
            raise LoadError(explain(entry, error)) from None


def _prepare_archive(root: str) -> str:
    file = os.path.join(root, "__main__.py")
    if not os.path.isfile(file):
        raise LoadError(f"The archive has no __main__.py at its root. It holds: {listed(sorted(os.listdir(root)))}.")
    add_to_path(root)
    # Its activate_this.py may look only under this Python's version, while most packages suit any.
    for folder in glob.glob(os.path.join(glob.escape(root), "virtualenv/lib/python*/site-packages")):
        add_to_path(folder)
        site.addsitedir(folder)
        os.environ["VIRTUAL_ENV"] = os.path.join(root, "virtualenv")
    return file


def _is_gzip(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _untar(file: str) -> str:
    import tarfile

    root = tempfile.mkdtemp(prefix="action-")
    try:
        with tarfile.open(file, "r:gz") as archive:
            size = 0
            for count, member in enumerate(archive, 1):
                size += member.size
                if count > MAX_ENTRIES or size > MAX_BYTES:
                    raise ValueError(f"it is over {MAX_ENTRIES} entries or 2 GiB.")
                # A virtualenv links to the Python that made it.
                if not (member.issym() and os.path.isabs(member.linkname)):
                    archive.extract(member, root, filter="data")
    except Exception as error:
        shutil.rmtree(root, ignore_errors=True)
        raise LoadError(f"The action's tar.gz cannot be unpacked: {error}") from None
    return root
