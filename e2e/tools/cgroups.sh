# shellcheck shell=bash
# Each cluster has cgroups of its own. Kubelets that shared them would end each other's pods as orphans.
: "${state:?}"

# Moves this process into new cgroups, and notes them for remove_cgroups.
enter_cgroups() {
  local name controller path folder folders=()
  name=isomer-$(cksum <<<"$state" | cut -d' ' -f1)
  while IFS=: read -r _ controller path; do
    [ -z "$controller" ] || folders+=("/sys/fs/cgroup/${controller#name=}${path%/}/$name")
  done </proc/self/cgroup
  # With cgroup v2, only the root may both hold processes and hand controllers down.
  [ ${#folders[@]} -gt 0 ] || folders=("/sys/fs/cgroup/$name")
  printf '%s\n' "${folders[@]}" >"$state/cgroups"
  for folder in "${folders[@]}"; do
    mkdir -p "$folder"
    if [[ $folder == */cpuset/* ]]; then
      cat "$folder/../cpuset.cpus" >"$folder/cpuset.cpus"
      cat "$folder/../cpuset.mems" >"$folder/cpuset.mems"
    fi
    echo $BASHPID >"$folder/cgroup.procs"
  done
}

remove_cgroups() {
  local folder deadline=$((SECONDS + 20))
  [ -f "$state/cgroups" ] || return 0
  while read -r folder; do
    # A cgroup is busy until the last of its killed processes has gone.
    while [ -d "$folder" ] && ! find "$folder" -depth -type d -delete 2>/dev/null && [ $SECONDS -lt $deadline ]; do
      sleep 0.1
    done
  done <"$state/cgroups"
}
