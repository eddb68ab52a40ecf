# shellcheck shell=bash
# Builds infra/Dockerfile on a base made from this machine's Node.js, and loads the result into the test cluster.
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

# Stand-ins for the published bases: Node.js alone for services, and with a shell for runtimes.
make_bases() {
  local files=$state/base program library container
  rm -rf "$files"
  program=$(readlink -f "${node:?}")
  install -D "$program" "$files/nodejs/bin/node"
  ldd "$program" | grep -o '/[^ ]*' | while read -r library; do
    case $library in
      /lib* | /usr/lib*) install -D "$library" "$files$library" ;;
      *) install -D "$library" "$files/nodejs/lib/${library##*/}" ;;
    esac
  done
  [ ! -s "${snapshot:-}" ] || add_snapshot "$files/nodejs"
  install -d -m 1777 "$files/tmp"
  install -d "$files/etc"
  container=$(builder from scratch)
  builder add --quiet "$container" "$files" / >/dev/null
  builder commit --quiet --rm "$container" localhost/service-base >/dev/null

  rm -rf "$files"
  add_shell "$files"
  container=$(builder from --pull-never localhost/service-base)
  builder add --quiet "$container" "$files" / >/dev/null
  builder commit --quiet --rm "$container" localhost/runtime-base >/dev/null
  rm -rf "$files"
}

# Succeeds if the image is as its bundle and the Dockerfile now are.
is_loaded() { [ "$(cat "$state/loaded/$1" 2>/dev/null)" = "$(image_fingerprint "$1")" ]; }

image_fingerprint() { (cd "$root" && fingerprint infra/Dockerfile "dist/images/$1"); }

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
  local name=$1 tag=localhost/isomer-$1:test base=localhost/service-base
  [[ $name != *-env ]] || base=localhost/runtime-base
  builder inspect --type image localhost/runtime-base >/dev/null 2>&1 || make_bases
  say "Building $tag."
  builder build --quiet --isolation chroot --pull-never --build-arg "BASE=$base" --tag "$tag" \
    --file "$root/infra/Dockerfile" "$root/dist/images/$name" >/dev/null
  load_built "$tag"
  builder rmi "$tag" >/dev/null
  [ "$name" != node-env ] || containerd_client images tag --force "$tag" "${FISSION_NODE_IMAGE:?}" >/dev/null
  mkdir -p "$state/loaded"
  image_fingerprint "$name" >"$state/loaded/$name"
}
