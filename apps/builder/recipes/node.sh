#!/bin/sh
# The command `build` of the Node.js builder: installs the dependencies of $SRC_PKG, and leaves the result at $DEPLOY_PKG.
set -eu

install_dependencies() {
  if [ -n "${NPM_REGISTRY:-}" ]; then
    case $NPM_REGISTRY in
      *://*) registry=${NPM_REGISTRY%/}/ ;;
      *) registry=https://${NPM_REGISTRY%/}/ ;;
    esac
    export npm_config_registry="$registry"
  fi
  if [ -n "${NPM_TOKEN:-}" ]; then
    registry=${registry:-https://registry.npmjs.org/}
    # npm fills the variable in, so the token is never on disk.
    settings=$SRC_PKG.npmrc
    trap 'rm -f "$settings"' EXIT
    # shellcheck disable=SC2016
    printf '//%s:_authToken=${NPM_TOKEN}\n' "${registry#*://}" >"$settings"
    export npm_config_userconfig="$settings"
  fi
  export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
  if [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then
    set -- ci
  else
    set -- install
    for lockfile in yarn.lock pnpm-lock.yaml bun.lock; do
      if [ -f "$lockfile" ]; then echo "$lockfile is not npm's. To pin versions, add a package-lock.json."; fi
    done
  fi
  echo "npm $1"
  if [ "${NPM_INCLUDE_DEV:-}" = true ]; then
    npm "$1" --include=dev
  elif has_install_script; then
    npm "$1" --include=dev
    echo 'npm prune'
    npm prune --omit=dev --ignore-scripts
  else
    npm "$1" --omit=dev
  fi
}

# npm runs these itself, and they tend to need devDependencies, such as a compiler.
has_install_script() {
  grep -Eq '"((pre|post)?install|prepare|prepublish)"[[:space:]]*:' package.json && grep -q '"devDependencies"' package.json
}

if [ -f "$SRC_PKG/package.json" ]; then
  cd "$SRC_PKG"
  install_dependencies
else
  echo 'There is no package.json at the top of the source, so there is nothing to install.'
fi
cp -RP "$SRC_PKG" "$DEPLOY_PKG"
