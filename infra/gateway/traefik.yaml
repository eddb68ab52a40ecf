# Traefik's own settings. Put in your address.
global: { checkNewVersion: false, sendAnonymousUsage: false }
entryPoints:
  web:
    address: ":8000"
    http:
      redirections:
        # The Service's port, which is not this pod's.
        entryPoint: { to: ":443", scheme: https }
  websecure:
    address: ":8443"
    asDefault: true
    http:
      tls: { certResolver: letsencrypt }
    transport:
      lifeCycle: { requestAcceptGraceTimeout: 5s, graceTimeOut: 100s }
  health:
    address: ":8080"
ping: { entryPoint: health }
certificatesResolvers:
  letsencrypt:
    acme:
      email: operator@example.com
      caServer: https://acme-v02.api.letsencrypt.org/directory
      storage: /data/acme.json
      tlsChallenge: {}
providers:
  file: { filename: /etc/traefik/traefik-routes.yaml }
  # The Ingresses that triggers ask for. They lead straight to the router.
  kubernetesIngress:
    namespaces: [fission]
    disableClusterScopeResources: true
