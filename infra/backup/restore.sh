#!/usr/bin/env bash
# Installs Isomer on an empty cluster, from a backup that schedule.yaml made. See docs/backup.md.
set -euo pipefail

usage() {
  cat <<'USAGE'
Usage: restore.sh --next-invoice NUMBER CHART [HELM FLAGS...]

  --next-invoice NUMBER   Above that of every invoice that has left the lost cluster. 1 if none ever did
  CHART, HELM FLAGS       As for the lost release, such as: infra/chart --values values.yaml

It needs kubectl, helm and restic, with restic's variables set: RESTIC_REPOSITORY, RESTIC_PASSWORD and the S3 keys.

  NAMESPACE, RELEASE      fission and isomer by default. The namespace must have the lost one's name
  RESOURCES_SNAPSHOT, DATABASE_SNAPSHOT, ARCHIVES_SNAPSHOT
                          The ids of restic's snapshots. By default the latest of each

If it fails, run it again.
USAGE
}

say() { echo "$*" >&2; }
die() { say "$*" && exit 1; }

case ${1:-} in -h | --help) usage && exit ;; esac
if [ $# -lt 3 ] || [ "$1" != --next-invoice ] || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then usage >&2 && exit 2; fi
next_invoice=$2
shift 2
namespace=${NAMESPACE:-fission} release=${RELEASE:-isomer}
for program in kubectl helm restic; do command -v $program >/dev/null || die "Install $program, then run this again."; done

here() { kubectl --namespace "$namespace" "$@"; }

# saved SNAPSHOT PATH [FILE]: prints that file of the snapshot, or the folder at PATH as a tar archive.
saved() {
  local snapshot=$1 filter=()
  [ "$1" != latest ] || filter=(--host "$namespace" --path "$2")
  [ $# -gt 2 ] || snapshot=$1:$2
  restic dump --quiet --no-lock ${filter[@]+"${filter[@]}"} "$snapshot" "${3:-/}"
}
resources() { saved "${RESOURCES_SNAPSHOT:-latest}" "/$namespace-resources.ndjson"{,}; }
database() { saved "${DATABASE_SNAPSHOT:-latest}" "/$namespace-statestore.pgdump"{,}; }

# install RESTORING HELM_ARGUMENTS...
install() {
  local restoring=$1
  shift
  helm upgrade --install "$release" "$@" --namespace "$namespace" --create-namespace \
    --set "backup.restoring=$restoring,billing.firstInvoiceNumber=$next_invoice" >/dev/null
}

replicas=$(here get deployments --selector app.kubernetes.io/part-of=isomer --output 'jsonpath={.items[*].spec.replicas}')
[[ $replicas != *[1-9]* ]] ||
  die "Isomer is running in \"$namespace\" on $(kubectl config current-context), and a restore would overwrite its data. Choose an empty cluster."
last_line=$(resources | tail -n 1) || die 'Cannot read the backup of the resources. "restic snapshots" lists what there is.'
[[ $last_line == '{"end":'* ]] || die 'The backup of the resources is cut short. Set RESOURCES_SNAPSHOT to an earlier one.'

say 'Installing the chart, with its services stopped.'
install true "$@"
here wait pod/isomer-restore --for=condition=Ready --timeout=10m >/dev/null

bundled=$(here get statefulset statestore --ignore-not-found --output name)
if [ -n "$bundled" ]; then
  say 'Restoring the database.'
  here rollout status "$bundled" --timeout=10m >/dev/null
  database | here exec --stdin statestore-0 -- pg_restore --dbname=isomer --clean --if-exists --single-transaction
else
  say 'The database is not the bundled one, and is taken to be restored already.'
fi

claim=$(here get pod isomer-restore --output 'jsonpath={.spec.volumes[?(@.name=="archives")].persistentVolumeClaim.claimName}')
if [ -n "$claim" ]; then
  say 'Restoring the archives.'
  saved "${ARCHIVES_SNAPSHOT:-latest}" "/data/$claim" | here exec --stdin isomer-restore --container archives -- tar -x -C /fission
else
  say 'The archives are not on a volume, and are taken to be in their bucket.'
fi

say 'Restoring the resources and keys.'
outcome=0
resources | here exec --stdin isomer-restore --container resources -- node /isomer/main.mjs restore || outcome=$?
# 3: some objects were refused. They are named above, and must not keep every other tenant waiting.
[ $outcome -eq 0 ] || [ $outcome -eq 3 ] || exit $outcome

say 'Starting the services.'
install false "$@"
here rollout status deployment,statefulset --selector app.kubernetes.io/part-of=isomer --timeout=10m >/dev/null
say "Isomer is running. Add billing.firstInvoiceNumber: $next_invoice to your values."
[ $outcome -eq 0 ] || say 'Some objects were refused: see "Not restored" above.'
exit $outcome
