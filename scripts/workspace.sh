# shellcheck shell=sh
# What it takes to build the sources under $root. Sourced after toolchain.sh.
: "${root:?}"

# Checksums of names and contents see edits, additions and deletions alike, whatever the files' times say.
fingerprint() {
  find "$@" -name __pycache__ -prune -o -type f -exec cksum {} + | LC_ALL=C sort | cksum | tr -s ' \t' '-'
}

dependencies_fingerprint() (
  cd "$root" && fingerprint package.json pnpm-lock.yaml pnpm-workspace.yaml apps/*/package.json packages/*/package.json \
    e2e/package.json
)

sources_fingerprint() (
  cd "$root" && fingerprint pnpm-lock.yaml tsconfig.base.json apps/*/*.js apps/cli/bin apps/*/package.json apps/*/src \
    apps/builder/recipes apps/console/scripts apps/console/web packages/*/package.json packages/*/src
)

# Puts $node first on PATH, for the tools that start Node themselves.
use_node() {
  find_node
  [ "$(command -v node)" = "${node:?}" ] || export PATH="${node%/*}:$PATH"
}

npm_install_pnpm() {
  has npm || die "Install npm, or pnpm $pnpm_version (https://pnpm.io), then run this again."
  say "Fetching pnpm $pnpm_version with npm, into $1. This happens once."
  npm install --global --prefix "$1" --no-audit --no-fund --no-update-notifier --loglevel=error "pnpm@$pnpm_version" ||
    die 'npm could not fetch pnpm. Check your network and npm settings, then run this again.'
}

# Puts the version of pnpm that wrote the lockfile on PATH.
use_pnpm() {
  use_node
  pnpm_version=$(sed -n 's/.*"packageManager": *"pnpm@\([^"+]*\).*/\1/p' "$root/package.json")
  # Asked outside any project, where pnpm would first download the version that the project names.
  [ "$(cd / && pnpm --version 2>/dev/null)" = "$pnpm_version" ] && return
  cached "pnpm-$pnpm_version" npm_install_pnpm
  export PATH="${cache_directory:?}/pnpm-$pnpm_version/bin:$PATH"
}
