# shellcheck shell=bash
# Builds infra's Dockerfiles on bases made from this machine's Node.js and Python, and loads them into the test cluster.
: "${state:?}" "${root:?}"

# The cluster's own image store, so that nothing is left in the user's.
builder() { buildah --root "$state/buildah" --runroot "$state/buildah-run" "$@"; }

add_shell() {
  local program
  install -D /bin/busybox "$1/bin/busybox"
  /bin/busybox --list | grep -vx busybox | while read -r program; do ln -s busybox "$1/bin/$program"; done
}

# A stand-in for the official image, under its name: conda-forge's programs, a shell, and no entrypoint.
# They stay at their own path, which is compiled into them.
load_postgres() (
  umask 022
  local files=$state/postgres prefix=${cache_directory:?}/postgresql-18 file
  local parts=("$prefix"/bin/{postgres,initdb,pg_ctl,pg_isready,psql,pg_dump,pg_restore} "$prefix"/lib/{plpgsql,dict_snowball}.so)
  { printf '%s\n' "${parts[@]}" && ldd "${parts[@]}" | grep -o '/[^ ]* ('; } | cut -d' ' -f1 |
    xargs realpath --no-symlinks | sort -u | while read -r file; do install -D "$file" "$files$file"; done
  install -d "$files$prefix/share" "$files/etc"
  cp -RL --no-preserve=mode "$prefix"/share/{*.sql,*.sample,*.txt,postgres.bki,extension,timezonesets,tsearch_data,zoneinfo} \
    "$files$prefix/share"
  add_shell "$files"
  image docker.io/library/postgres:18 "$files" --env "PATH=$prefix/bin:/bin"
  rm -rf "$files"
)

# The published bases' Node.js has its start-up snapshot built in. Without one, every container takes 0.1 s longer.
add_snapshot() {
  install -D -m 644 "${snapshot:?}" "$1/libexec/snapshot"
  install -D /bin/busybox "$1/libexec/sh"
  mv "$1/bin/node" "$1/libexec/node"
  printf '#!/nodejs/libexec/sh\nexec /nodejs/libexec/node --snapshot-blob=/nodejs/libexec/snapshot "$@"\n' >"$1/bin/node"
  chmod 755 "$1/bin/node"
}

# Each of the next four writes the files that a stand-in for a published base adds to its parent.
service_files() {
  local program library
  program=$(readlink -f "${node:?}")
  install -D "$program" "$1/nodejs/bin/node"
  ldd "$program" | grep -o '/[^ ]*' | while read -r library; do
    case $library in
      /lib* | /usr/lib*) install -D "$library" "$1$library" ;;
      *) install -D "$library" "$1/nodejs/lib/${library##*/}" ;;
    esac
  done
  [ ! -s "${snapshot:-}" ] || add_snapshot "$1/nodejs"
  install -d -m 1777 "$1/tmp"
  install -d "$1/etc"
}

shell_files() {
  add_shell "$1"
  install -D /dev/null "$1/usr/bin/env" && ln -sf /bin/busybox "$1/usr/bin/env"
}

npm_files() {
  local modules=$1/usr/local/lib/node_modules
  install -d "$modules" "$1/usr/local/bin"
  cp -RL "$(dirname "$(readlink -f "${node:?}")")/../lib/node_modules/npm" "$modules"
  chmod -R a+rX "$modules"
  ln -s ../lib/node_modules/npm/bin/npm-cli.js "$1/usr/local/bin/npm"
}

python_files() {
  local library
  install -d "$1/usr/local"
  cp -a "${cache_directory:?}/$(python_base_name)"/{bin,lib} "$1/usr/local"
  # The parent has the rest of the C library, for Node.js.
  for library in dl.so.2 pthread.so.0 rt.so.1 util.so.1; do
    library=$(ldd /bin/sh | grep -o '/[^ ]*/libc\.so\.6' | xargs dirname)/lib$library
    install -D "$library" "$1$library"
  done
}

# use_base NAME: makes localhost/NAME-base unless it exists.
use_base() {
  local files=$state/base parent=scratch container
  builder inspect --type image "localhost/$1-base" >/dev/null 2>&1 && return
  case $1 in shell) parent=service ;; npm | python) parent=shell ;; esac
  [ $parent = scratch ] || { use_base $parent && parent=localhost/$parent-base; }
  rm -rf "$files"
  (umask 022 && "$1_files" "$files")
  container=$(builder from --pull-never "$parent")
  builder add --quiet "$container" "$files" / >/dev/null
  builder commit --quiet --rm "$container" "localhost/$1-base" >/dev/null
  rm -rf "$files"
}

# Succeeds if the image is as its bundle and the Dockerfile now are.
is_loaded() { [ "$(cat "$state/loaded/$1" 2>/dev/null)" = "$(image_fingerprint "$1")" ]; }

image_fingerprint() { (cd "$root" && fingerprint infra/Dockerfile* "dist/images/$1"); }

# buildah's own OCI archives compress the base every time, which takes most of a build. The node needs it only once.
load_built() (
  rm -rf "$state/layout" && mkdir -p "$state/layout/blobs" && cd "$state/layout" || exit
  builder push --quiet --disable-compression "$1" dir:blobs/sha256
  local manifest=blobs/sha256/manifest.json digest
  digest=$(sha256sum <$manifest | cut -d' ' -f1)
  echo '{"imageLayoutVersion": "1.0.0"}' >oci-layout
  cat >index.json <<END
{"schemaVersion": 2, "manifests": [{
  "mediaType": "application/vnd.oci.image.manifest.v1+json", "digest": "sha256:$digest", "size": $(wc -c <$manifest),
  "annotations": {"io.containerd.image.name": "$1"}
}]}
END
  mv $manifest "blobs/sha256/$digest"
  rm blobs/sha256/version
  containerd_client content list --quiet | sed 's|^sha256:|blobs/sha256/|' >known
  tar --exclude-from known -cf image.tar oci-layout index.json blobs
  load "$PWD/image.tar"
)

build_image() {
  local name=$1 tag=localhost/isomer-$1:test base=service file=$root/infra/Dockerfile.$1 flags=()
  case $name in node-env) base=shell ;; node-builder) base=npm ;; python-*) base=python ;; esac
  [ "$name" != python-builder ] || flags=(--build-arg NODE_BASE=localhost/service-base)
  [ -f "$file" ] || file=$root/infra/Dockerfile
  use_base $base
  say "Building $tag."
  builder build --quiet --isolation chroot --pull-never --build-arg "BASE=localhost/$base-base" "${flags[@]}" \
    --tag "$tag" --file "$file" "$root/dist/images/$name" >/dev/null
  load_built "$tag"
  builder rmi "$tag" >/dev/null
  [ "$name" != node-env ] || containerd_client images tag --force "$tag" "${FISSION_NODE_IMAGE:?}" >/dev/null
  mkdir -p "$state/loaded"
  image_fingerprint "$name" >"$state/loaded/$name"
}
