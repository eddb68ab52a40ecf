# shellcheck shell=bash
# Builds infra/Dockerfile on a base made from this machine's Node.js, and loads the result into the test cluster.
: "${state:?}" "${root:?}"

# The cluster's own image store, so that nothing is left in the user's.
builder() { buildah --root "$state/buildah" --runroot "$state/buildah-run" "$@"; }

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
  install -d -m 1777 "$files/tmp"
  install -d "$files/etc"
  container=$(builder from scratch)
  builder add --quiet "$container" "$files" / >/dev/null
  builder commit --quiet --rm "$container" localhost/service-base >/dev/null

  rm -rf "$files"
  install -D /bin/busybox "$files/bin/busybox"
  /bin/busybox --list | grep -vx busybox | while read -r program; do ln -s busybox "$files/bin/$program"; done
  container=$(builder from --pull-never localhost/service-base)
  builder add --quiet "$container" "$files" / >/dev/null
  builder commit --quiet --rm "$container" localhost/runtime-base >/dev/null
  rm -rf "$files"
}

# Succeeds if the image is as its bundle and the Dockerfile now are.
is_loaded() { [ "$(cat "$state/loaded/$1" 2>/dev/null)" = "$(image_fingerprint "$1")" ]; }

image_fingerprint() { (cd "$root" && fingerprint infra/Dockerfile "dist/images/$1"); }

build_image() {
  local name=$1 tag=localhost/isomer-$1:test base=localhost/service-base layout=$state/layout
  [[ $name != *-env ]] || base=localhost/runtime-base
  builder inspect --type image localhost/runtime-base >/dev/null 2>&1 || make_bases
  say "Building $tag."
  builder build --quiet --isolation chroot --pull-never --build-arg "BASE=$base" --tag "$tag" \
    --file "$root/infra/Dockerfile" "$root/dist/images/$name" >/dev/null
  mkdir -p "$layout" "$state/loaded"
  rm -f "$layout/index.json"
  builder push --quiet --disable-compression "$tag" "oci:$layout:$tag"
  builder rmi "$tag" >/dev/null
  # The base is nearly all of an image, and the node needs it only once.
  containerd_client content list --quiet | sed 's|^sha256:|blobs/sha256/|' >"$state/known-blobs"
  tar -C "$layout" --exclude-from "$state/known-blobs" -cf "$state/image.tar" oci-layout index.json blobs
  load "$state/image.tar"
  find "$layout/blobs" -type f -size -50M -delete
  image_fingerprint "$name" >"$state/loaded/$name"
}
