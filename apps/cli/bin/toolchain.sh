# shellcheck shell=sh
# Finds or fetches the programs that Isomer runs on. Sourced by every launcher. All reports go to standard error.

NODE_MAJOR=24
cache_directory=${ISOMER_CACHE_DIR:-${XDG_CACHE_HOME:-${HOME:-$(cd ~ && pwd)}/.cache}/isomer}
case $cache_directory in /*) ;; *) cache_directory=$PWD/$cache_directory ;; esac

say() { printf 'isomer: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# Locks descriptor 9; with -n, only if nobody else has. macOS has no flock, but it does have perl.
lock_descriptor() {
  if has flock; then
    flock "$@" 9
  elif has perl; then
    perl -e 'use Fcntl ":flock"; open(my $f, ">&=", 9); exit !flock($f, LOCK_EX | (@ARGV ? LOCK_NB : 0))' -- "$@"
  else
    die 'Install flock (from util-linux) or perl, then run this again.'
  fi
}

# with_lock FILE COMMAND...: the kernel drops the lock when the command and its children end, however they end.
with_lock() {
  if ! mkdir -p "${1%/*}" 2>/dev/null || [ ! -w "${1%/*}" ]; then
    case $1 in
      "$cache_directory"/*) die "Cannot write to ${1%/*}. Set ISOMER_CACHE_DIR to a folder that you can write to." ;;
      *) die "Cannot write to ${1%/*}. Check who owns it." ;;
    esac
  fi
  (
    exec 9>>"$1" </dev/null >&2
    shift
    if ! lock_descriptor -n; then
      say 'Waiting for another command to finish setting up.'
      lock_descriptor || exit
    fi
    "$@"
  ) || exit
}

is_cached() { [ -f "$cache_directory/$1/.complete" ]; }

# cached NAME COMMAND...: runs the command once, adding the folder that it is to fill as its last argument.
cached() {
  is_cached "$1" || with_lock "$cache_directory/$1.lock" fill_cache "$@"
}

fill_cache() {
  is_cached "$1" && return
  entry=$cache_directory/$1
  shift
  # What is here was left by a run that was killed. Conda prefixes cannot be moved, so we fill the folder in place.
  rm -rf "$entry"
  "$@" "$entry" && : >"$entry/.complete"
}

# An activated conda or micromamba may be only a shell function, with its program named in a variable.
find_conda() {
  for conda in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    if [ -n "$conda" ] && has "$conda"; then return; fi
  done
  return 1
}

conda_create() {
  say "Fetching $1 from conda-forge with ${conda##*/}, into $4. This happens once."
  "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "$4" "$2" ||
    die "${conda##*/} could not fetch $1. Run this again, or install it yourself: $3"
}

# fetch_tool NAME TITLE CONDA_PACKAGE WEBSITE: puts the tool in $cache_directory/NAME/bin.
fetch_tool() {
  is_cached "$1" || find_conda || die "Install $2 ($4), or micromamba, mamba or conda to have it fetched for you."
  cached "$1" conda_create "$2" "$3" "$4"
}

# use_tool PROGRAM CONDA_PACKAGE WEBSITE: puts the program on PATH, unless it is there.
use_tool() {
  has "$1" && return
  fetch_tool "$1" "$1" "$2" "$3"
  export PATH="$cache_directory/$1/bin:$PATH"
}

is_recent_node() {
  version=$("$1" --version 2>/dev/null) || return
  version=${version#v}
  [ "${version%%.*}" -ge "$NODE_MAJOR" ] 2>/dev/null
}

# Sets $node. An older Node fails on our imports, so this is settled before any JavaScript runs.
find_node() {
  fetched_node=$cache_directory/node-$NODE_MAJOR/bin/node
  if ! node=$(command -v node) || ! is_recent_node "$node"; then
    node=$fetched_node
    [ -x "$node" ] || rm -f "$cache_directory/node-$NODE_MAJOR/.complete"
    fetch_tool "node-$NODE_MAJOR" "Node.js $NODE_MAJOR" "nodejs=$NODE_MAJOR" https://nodejs.org
  fi
  snapshot=${node%/bin/node}/isomer.snapshot
  [ "$node" != "$fetched_node" ] || [ -e "$snapshot" ] || make_snapshot || true
}

# conda-forge's Node lacks the start-up snapshot of nodejs.org's, so every process compiles Node's own modules again.
# A snapshot fits one program, so only the Node that we fetched, which nothing upgrades, gets one. An empty file
# records that it could not be made.
make_snapshot() (
  partial=$snapshot.$$
  true >"$partial.js" || exit
  if ! NODE_OPTIONS='' "$node" --snapshot-blob="$partial" --build-snapshot "$partial.js" ||
    ! NODE_OPTIONS='' "$node" --snapshot-blob="$partial" "$partial.js"; then
    : >"$partial"
  fi
  mv -f "$partial" "$snapshot"
  rm -f "$partial.js"
) </dev/null >/dev/null 2>&1

# run_cli FOLDER ARGUMENT...: becomes the CLI that was built into the folder, so signals and the pid are its own.
run_cli() {
  main=$1/main.js
  shift
  # Without "--", Node acts on an --env-file that is meant for the CLI: it reads the file, and obeys its NODE_OPTIONS.
  set -- --disable-warning=ExperimentalWarning -- "$main" "$@"
  [ ! -s "$snapshot" ] || set -- --snapshot-blob="$snapshot" "$@"
  exec "$node" "$@"
}
