# For a release behind infra/gateway. See docs/provider.md.
routerServiceType: ClusterIP
router:
  # Serve /fission-function/… and /v1/… on the public listener.
  gatewayMode: true
billing:
  ingest:
    from:
      - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: gateway } }
        podSelector: { matchLabels: { app: apisix } }
