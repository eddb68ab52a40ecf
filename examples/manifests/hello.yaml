# kubectl apply -f examples/manifests/hello.yaml, then GET /hello-manifest on the router.
apiVersion: fission.io/v1
kind: Environment
metadata:
  name: nodejs
  namespace: default
spec:
  version: 3
  poolsize: 3
  runtime:
    image: ghcr.io/fission/node-env
---
apiVersion: fission.io/v1
kind: Package
metadata:
  name: hello-manifest
  namespace: default
spec:
  environment:
    name: nodejs
    namespace: default
  deployment:
    type: literal
    # examples/hello.js, in base64.
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogJ0hlbGxvLCB3b3JsZCFcbicgfSk7Cg==
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: hello-manifest
  namespace: default
spec:
  environment:
    name: nodejs
    namespace: default
  package:
    packageref:
      name: hello-manifest
      namespace: default
  InvokeStrategy:
    StrategyType: execution
    ExecutionStrategy:
      ExecutorType: poolmgr
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: hello-manifest
  namespace: default
spec:
  relativeurl: /hello-manifest
  methods: [GET]
  functionref:
    type: name
    name: hello-manifest
