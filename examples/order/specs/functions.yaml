apiVersion: fission.io/v1
kind: Environment
metadata:
  name: order-node
spec:
  version: 3
  poolsize: 2
  runtime:
    image: ghcr.io/fission/node-env
---
kind: ArchiveUploadSpec
name: order-steps
include:
  - steps/*
---
apiVersion: fission.io/v1
kind: Package
metadata:
  name: order-steps
spec:
  environment: { name: order-node }
  deployment: { type: url, url: "archive://order-steps" }
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: order-price
  annotations: { isomer.dev/private: "true" }
spec:
  environment: { name: order-node }
  package: { functionName: index.price, packageref: { name: order-steps } }
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: order-stock
  annotations: { isomer.dev/private: "true" }
spec:
  environment: { name: order-node }
  package: { functionName: index.stock, packageref: { name: order-steps } }
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: order-charge
  annotations: { isomer.dev/private: "true" }
spec:
  environment: { name: order-node }
  package: { functionName: index.charge, packageref: { name: order-steps } }
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: order-ship
  annotations: { isomer.dev/private: "true" }
spec:
  environment: { name: order-node }
  package: { functionName: index.ship, packageref: { name: order-steps } }
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: order-refund
  annotations: { isomer.dev/private: "true" }
spec:
  environment: { name: order-node }
  package: { functionName: index.refund, packageref: { name: order-steps } }
