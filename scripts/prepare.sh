# shellcheck shell=sh
# Keeps a checkout installed and built. Each step removes its stamp first and writes it last, so a killed one is redone.

state=${root:?}/.toolchain
dist=$root/apps/cli/dist
install_stamp=$root/node_modules/.fingerprint
build_stamp=$dist/.fingerprint

stamp_says() {
  [ -f "$1" ] && read -r stamped <"$1" && [ "$stamped" = "$2" ]
}

turbo_run() {
  (cd "$root" && TURBO_TELEMETRY_DISABLED=1 exec node_modules/.bin/turbo run "$@")
}

install_now() {
  stamp_says "$install_stamp" "$(dependencies_fingerprint)" && return
  use_pnpm
  say 'Installing dependencies.'
  rm -f "$install_stamp"
  (cd "$root" && NODE_ENV=development pnpm install --reporter=append-only --config.confirm-modules-purge=false) ||
    die 'Could not install the dependencies. Its errors are above; fix them and run this again.'
  dependencies_fingerprint >"$install_stamp"
}

install() {
  find_node
  stamp_says "$install_stamp" "$(dependencies_fingerprint)" || with_lock "$state/lock" install_now
}

# Notes that this process runs from the current build, and forgets the processes that have ended.
register_process() {
  [ -d "$state/processes" ] || mkdir -p "$state/processes"
  for record in "$state/processes"/*; do
    kill -0 "${record##*/}" 2>/dev/null || rm -f "$record"
  done
  echo "$build_id" >"$state/processes/$$"
}

remove_unused_builds() {
  for folder in "$state/builds"/*; do
    grep -qsxF "${folder##*/}" "$state/processes"/* || rm -rf "$folder"
  done
}

is_built() {
  stamp_says "$build_stamp" "$build_id" && [ -d "$state/builds/$build_id" ]
}

build_now() {
  is_built && return
  use_pnpm
  say 'Building.'
  rm -f "$build_stamp"
  if ! report=$(turbo_run build --filter=@isomer/cli --output-logs=errors-only 2>&1); then
    printf '%s\n' "$report"
    die 'The build failed. Its errors are above.'
  fi
  remove_unused_builds
  # Commands run from a copy, so that a running platform keeps its own chunks and runtime through later builds.
  if [ ! -d "$state/builds/$build_id" ]; then
    mkdir -p "$state/builds" && cp -R "$dist" "$state/builds/partial" &&
      mv "$state/builds/partial" "$state/builds/$build_id" || exit
  fi
  echo "$build_id" >"$build_stamp"
}

# Leaves a build of the current sources in $dist, and a copy that stays while this process lives in $build_directory.
build() {
  install
  build_id=$(sources_fingerprint)
  # shellcheck disable=SC2034 # The caller reads it.
  build_directory=$state/builds/$build_id
  register_process
  is_built || with_lock "$state/lock" build_now
}
