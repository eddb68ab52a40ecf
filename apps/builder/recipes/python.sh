#!/bin/sh
# The command `build` of the Python builder: installs the requirements of $SRC_PKG, and leaves the result at $DEPLOY_PKG.
set -eu

if [ -f "$SRC_PKG/requirements.txt" ]; then
  cd "$SRC_PKG"
  export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 PIP_PROGRESS_BAR=off PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
  echo 'pip install -r requirements.txt'
  # -I keeps a pip.py or a json.py of the source from standing in for the real one.
  python3 -I -u -m pip install --requirement requirements.txt --target "$SRC_PKG"
else
  echo 'There is no requirements.txt at the top of the source, so there is nothing to install.'
fi
cp -RP "$SRC_PKG" "$DEPLOY_PKG"
