# shellcheck shell=bash
# Installs the chart for the cluster tests, on the cluster that KUBECONFIG names.
: "${root:?}"

# Our Node.js runtime is also loaded under this name, so that Fission's manifests run unchanged and nothing is pulled.
# shellcheck disable=SC2034 # The caller reads it.
FISSION_NODE_IMAGE=ghcr.io/fission/node-env:latest

install_release() {
  local host=${ISOMER_TEST_HOST_ADDRESS:?}
  say 'Installing the chart.'
  helm upgrade --install isomer "$root/infra/chart" --namespace fission --create-namespace --reset-values \
    --values "$root/e2e/cluster/values.yaml" --set "storagesvc.imports.allow={$host}" >/dev/null
}

# await_rollout [IMAGE...]
await_rollout() {
  local deployments deployment
  deployments="$(deployments_of "$@") $(kubectl --namespace fission get statefulsets --selector svc=statestore --output name)"
  for deployment in $deployments; do
    kubectl --namespace fission rollout status "$deployment" --timeout=180s >/dev/null && continue
    kubectl --namespace fission get pods >&2
    kubectl --namespace fission logs "$deployment" --tail=30 >&2 || true
    die "$deployment did not become ready."
  done
}

# deployments_of [IMAGE...]: the release's Deployments and StatefulSets that run one of our images, or any.
deployments_of() {
  local kind deployment image name
  kubectl --namespace fission get deployments,statefulsets --no-headers \
    --output 'custom-columns=:.kind,:.metadata.name,:.spec.template.spec.containers[0].image' | while read -r kind deployment image; do
    for name in "${@:-*}"; do
      # shellcheck disable=SC2053 # The name may be a pattern.
      if [[ $image == */isomer-$name:test ]]; then echo "$kind/$deployment"; fi
    done
  done
}
