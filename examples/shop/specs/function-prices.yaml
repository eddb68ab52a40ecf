kind: ArchiveUploadSpec
name: prices
include:
  - prices/*
exclude:
  - "*.md"
---
apiVersion: fission.io/v1
kind: Package
metadata:
  name: prices
spec:
  environment:
    name: shop-node
  deployment:
    type: url
    url: archive://prices
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  CURRENCY: EUR
---
apiVersion: fission.io/v1
kind: Function
metadata:
  name: prices
  annotations:
    # Load new code at once, so that `spec apply --wait` fails if it cannot be loaded.
    isomer.dev/prewarm: "true"
spec:
  environment:
    name: shop-node
  package:
    functionName: index
    packageref:
      name: prices
  envFrom:
    - configMapRef:
        name: shop
---
apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: prices
spec:
  relativeurl: /shop/prices/{item}
  methods: [GET]
  functionref:
    type: name
    name: prices
