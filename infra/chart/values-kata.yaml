# Runs all tenant code in Firecracker microVMs, on nodes kept for it. docs/isolation.md says what those nodes need.
#   helm upgrade --install isomer infra/chart --namespace fission --values infra/chart/values-kata.yaml

runtimePodSpec:
  enabled: true
  podSpec: &sandboxed
    runtimeClassName: kata-fc
    nodeSelector:
      worker.gardener.cloud/pool: evr-invoke
    tolerations:
      - key: sandbox
        operator: Exists
    securityContext:
      runAsNonRoot: true
      runAsUser: 10001
      runAsGroup: 10001
      fsGroup: 10001

# A build runs tenant code too: install scripts, for one.
builderPodSpec:
  enabled: true
  podSpec: *sandboxed
