# In the form that "fission spec" writes, with its nulls and empty values.
apiVersion: v1
kind: ConfigMap
metadata:
  name: greeting
  namespace: default
data:
  text: Hello
---
apiVersion: fission.io/v1
kind: Environment
metadata:
  creationTimestamp: null
  name: greeter
  namespace: default
spec:
  builder: {}
  imagepullsecret: ""
  keeparchive: false
  poolsize: 1
  resources: {}
  runtime:
    container:
      name: ""
      resources: {}
    image: ghcr.io/fission/node-env
  version: 3
---
apiVersion: fission.io/v1
kind: Package
metadata:
  creationTimestamp: null
  name: greeter
  namespace: default
spec:
  deployment:
    checksum: {}
    # Answers with the ConfigMap's text and its pod's name.
    literal: bW9kdWxlLmV4cG9ydHMgPSBhc3luYyAoKSA9PiAoeyBzdGF0dXM6IDIwMCwgYm9keTogcmVxdWlyZSgnZnMnKS5yZWFkRmlsZVN5bmMoJy9jb25maWdzL2RlZmF1bHQvZ3JlZXRpbmcvdGV4dCcpICsgJyBmcm9tICcgKyByZXF1aXJlKCdvcycpLmhvc3RuYW1lKCkgfSk7Cg==
    type: literal
  environment:
    name: greeter
    namespace: default
  source:
    checksum: {}
status:
  buildstatus: succeeded
  lastUpdateTimestamp: "2024-01-01T00:00:00Z"
---
apiVersion: fission.io/v1
kind: Function
metadata:
  creationTimestamp: null
  name: greeter-poolmgr
  namespace: default
spec:
  InvokeStrategy:
    ExecutionStrategy:
      ExecutorType: poolmgr
      MaxScale: 0
      MinScale: 0
      SpecializationTimeout: 120
      TargetCPUPercent: 0
    StrategyType: execution
  concurrency: 500
  configmaps:
    - name: greeting
      namespace: default
  environment:
    name: greeter
    namespace: default
  functionTimeout: 60
  idletimeout: 120
  package:
    packageref:
      name: greeter
      namespace: default
  requestsPerPod: 1
  resources: {}
  secrets: null
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  creationTimestamp: null
  name: greeter-poolmgr
  namespace: default
spec:
  createingress: false
  functionref:
    functionweights: null
    name: greeter-poolmgr
    type: name
  host: ""
  ingressconfig:
    annotations: null
    host: "*"
    path: /greeter-poolmgr
    tls: ""
  method: ""
  methods:
    - GET
  prefix: ""
  relativeurl: /greeter-poolmgr
---
apiVersion: fission.io/v1
kind: Function
metadata:
  creationTimestamp: null
  name: greeter-newdeploy
  namespace: default
spec:
  InvokeStrategy:
    ExecutionStrategy:
      ExecutorType: newdeploy
      MaxScale: 2
      MinScale: 1
      SpecializationTimeout: 120
      TargetCPUPercent: 0
    StrategyType: execution
  concurrency: 500
  configmaps:
    - name: greeting
      namespace: default
  environment:
    name: greeter
    namespace: default
  functionTimeout: 60
  idletimeout: 120
  package:
    packageref:
      name: greeter
      namespace: default
  requestsPerPod: 1
  resources: {}
  secrets: null
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  creationTimestamp: null
  name: greeter-newdeploy
  namespace: default
spec:
  createingress: false
  functionref:
    functionweights: null
    name: greeter-newdeploy
    type: name
  host: ""
  ingressconfig:
    annotations: null
    host: "*"
    path: /greeter-newdeploy
    tls: ""
  method: ""
  methods:
    - GET
  prefix: ""
  relativeurl: /greeter-newdeploy
