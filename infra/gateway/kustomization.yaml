apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [apisix-workload.yaml, traefik-workload.yaml]
# Their names have a hash of their content, so a change replaces the pods.
configMapGenerator:
  - { name: apisix, namespace: gateway, files: [apisix.yaml, config.yaml=apisix-config.yaml] }
  - { name: apisix-variables, namespace: gateway, envs: [gateway.env] }
  - { name: traefik, namespace: gateway, files: [traefik.yaml, traefik-routes.yaml] }
