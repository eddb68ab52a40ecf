# Put in your host.
http:
  routers:
    functions:
      rule: Host(`fn.example.com`) && (PathPrefix(`/fission-function/`) || PathPrefix(`/v1/`) || PathRegexp(`^/api/v1(/|$)`))
      # No Ingress on this host may take these paths past the gateway.
      priority: 1000000
      service: apisix
  services:
    apisix:
      loadBalancer:
        servers: [{ url: "http://apisix.gateway.svc.cluster.local:9080" }]
