# shellcheck shell=bash
# Installs the programs that the test cluster and its images are made with. Sourced after toolchain.sh.

KUBERNETES_VERSION=1.34
export PATH="$PATH:/usr/sbin:/sbin"

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# need_packages FILE_OR_PROGRAM=PACKAGE...: installs the Debian packages whose file or program is missing.
need_packages() {
  local pair missing=()
  for pair in "$@"; do
    has "${pair%=*}" || [ -e "${pair%=*}" ] || missing+=("${pair#*=}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  has apt-get || die "Install these packages, then run this again: ${missing[*]}."
  say "Installing ${missing[*]} with apt."
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

conda_create_kubernetes() {
  find_conda || die 'The test cluster is fetched from conda-forge. Install micromamba, mamba or conda.'
  say "Fetching Kubernetes $KUBERNETES_VERSION from conda-forge, into $1. This happens once."
  "${conda:?}" create --yes --quiet --override-channels --channel conda-forge --prefix "$1" \
    kubernetes-{server,node,client}="$KUBERNETES_VERSION" kubernetes-helm coredns
}

use_kubernetes_clients() {
  use_tool kubectl kubernetes-client=$KUBERNETES_VERSION https://kubernetes.io/docs/tasks/tools/
  use_tool helm kubernetes-helm https://helm.sh/docs/intro/install/
}

fetch_postgres() { fetch_tool postgresql-18 'PostgreSQL 18' postgresql=18 https://www.postgresql.org/download/; }

python_base_name() { echo "python-base-$(cksum <"${root:?}/apps/runtime-python/src/requirements.txt" | tr -s ' ' -)"; }

# Python with the runtime's packages, so that building its image needs no network. Most of the prefix serves compilers
# and desktops. The bytecode is of a kind that stays valid when the files' times change.
make_python_base() {
  find_conda || die 'The test cluster is fetched from conda-forge. Install micromamba, mamba or conda.'
  say "Fetching Python and the runtime's packages, into $1. This happens once."
  "${conda:?}" create --yes --quiet --override-channels --channel conda-forge --prefix "$1" python=3.13 pip &&
    "$1/bin/python3" -I -m pip install --quiet --no-compile --disable-pip-version-check --root-user-action ignore \
      --only-binary :all: --requirement "$root/apps/runtime-python/src/requirements.txt" || return
  rm -rf "$1"/lib/{*.a,libpython*,libicu*,lib?san*,libhwasan*,libtcl*,libtk*,tcl*,tk*,itcl*,tdbc*,sqlite*,terminfo} \
    "$1"/lib/python3.13/{test,idlelib,tkinter,turtledemo,ensurepip,config-*,site-packages/{gevent,greenlet}/test*} "$1"/bin/sqlite*
  "$1/bin/python3" -I -m compileall -qq -f -j 0 --invalidation-mode unchecked-hash "$1/lib/python3.13" || true
  chmod -R a+rX "$1"
}

fetch_python_base() { cached "$(python_base_name)" make_python_base; }

# unpack_debian_package NAME FOLDER: a server from Debian 13, without the service that installing it would start.
# apt gets a state folder of its own, so the machine's sources and packages stay as they are.
unpack_debian_package() (
  has apt-get || die "Install $1, then run this again."
  need_packages "$debian_keys=debian-archive-keyring"
  say "Fetching $1 from Debian 13, into $2. This happens once."
  mkdir -p "$2/apt/lists/partial" && cd "$2/apt" || exit
  echo "deb [signed-by=$debian_keys] http://deb.debian.org/debian trixie main" >sources.list
  local options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o APT::Sandbox::User=root
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o Acquire::Languages=none)
  apt-get "${options[@]}" update && apt-get "${options[@]}" download "$1/trixie" &&
    dpkg-deb --extract "$1"_*.deb "$2" && rm -rf "$2/apt"
)

debian_keys=/usr/share/keyrings/debian-archive-keyring.gpg
# shellcheck disable=SC2034 # The caller reads it.
cluster_programs=${cache_directory:?}/kubernetes-$KUBERNETES_VERSION/bin:$cache_directory/etcd-3.5/usr/bin

install_cluster_programs() {
  need_packages containerd=containerd runc=runc /usr/lib/cni/bridge=containernetworking-plugins buildah=buildah \
    ip=iproute2 iptables=iptables conntrack=conntrack /usr/share/doc/busybox-static=busybox-static openssl=openssl \
    pgrep=procps
  cached "kubernetes-$KUBERNETES_VERSION" conda_create_kubernetes
  fetch_postgres
  # Watches that send initial events need etcd 3.5.13, which is newer than conda-forge's, Debian 12's or Ubuntu 24.04's.
  cached etcd-3.5 unpack_debian_package etcd-server
}
