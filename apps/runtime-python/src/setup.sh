#!/bin/sh
# Prints the path of a Python that has pip and the packages of requirements.txt, and sets that up first if need be.
# All reports go to standard error.
set -eu

self=$(readlink -f -- "$0")
here=${self%/*}
# The CLI's bundle has a copy beside this file.
toolchain=$here/toolchain.sh
[ -f "$toolchain" ] || toolchain=$here/../../cli/bin/toolchain.sh
# shellcheck source=apps/cli/bin/toolchain.sh
. "$toolchain"

# That of Fission's image and of ours, and then the others that every package has wheels for.
PREFERRED=3.13
OLDEST=3.11
NEWEST=3.14

# Debian's Python can make no virtual environment until python3-venv is installed.
is_usable() {
  "$1" -I -c 'import ensurepip, ssl, sys, venv
oldest, newest = (tuple(map(int, text.split("."))) for text in sys.argv[1:])
sys.exit(not oldest <= sys.version_info[:2] <= newest)' "$OLDEST" "$NEWEST" >/dev/null 2>&1
}

# Sets $python.
find_python() {
  if [ -n "${ISOMER_PYTHON:-}" ]; then
    python=$ISOMER_PYTHON
    is_usable "$python" || die "ISOMER_PYTHON is $python, which is no Python $OLDEST to $NEWEST with the venv module."
    return
  fi
  for python in "python$PREFERRED" python3 python3.14 python3.12 python3.11; do
    if has "$python" && is_usable "$python"; then return; fi
  done
  python=$cache_directory/python-$PREFERRED/bin/python3
  [ -x "$python" ] || rm -f "$cache_directory/python-$PREFERRED/.complete"
  fetch_tool "python-$PREFERRED" "Python $PREFERRED with its venv module" "python=$PREFERRED" https://www.python.org
}

install_packages() {
  find_python
  say "Installing the Python runtime's packages with pip, into $1. This happens once."
  "$python" -I -m venv "$1" || die "$python could not make a virtual environment in $1."
  "$1/bin/python" -I -m pip --require-virtualenv install --quiet --no-input --disable-pip-version-check --no-user \
    --no-compile --retries 2 --timeout 20 --only-binary :all: --requirement "$here/requirements.txt" ||
    die "pip could not fetch the Python runtime's packages. It needs PyPI once: check the network, or name a mirror in PIP_INDEX_URL."
  # Compiling every module would take most of the time. Python does each on first use, and these are what a start uses.
  "$1/bin/python" -I -c 'import flask.testing, httptools, uvicorn, wsproto' ||
    die "The packages in $1 do not load. Name another Python in ISOMER_PYTHON."
}

# The Python that an environment was made from may have been removed since, or replaced by another version.
is_working() { "$cache_directory/$name/bin/python" -I -c 'import httptools' >/dev/null 2>&1; }

forget_if_broken() { is_working || rm -f "$cache_directory/$name/.complete"; }

name=python-env-$({ cat "$here/requirements.txt" && printf %s "${ISOMER_PYTHON:-}"; } | cksum | tr -s ' \t' '-')
if is_cached "$name" && ! is_working; then with_lock "$cache_directory/$name.lock" forget_if_broken; fi
cached "$name" install_packages
printf '%s\n' "$cache_directory/$name/bin/python"
