apiVersion: fission.io/v1
kind: HTTPTrigger
metadata:
  name: orders
spec:
  relativeurl: /orders
  methods: [POST]
  functionref: { type: workflow, name: order }
