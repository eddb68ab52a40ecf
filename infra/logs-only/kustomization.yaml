# billing-ingest alone, billing a stock Fission from its gateway's logs. See docs/provider.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: isomer-billing
resources: [billing-ingest.yaml]
images:
  - { name: isomer-billing-ingest, newName: registry.example.com/team/isomer-billing-ingest, newTag: 0.1.0 }
