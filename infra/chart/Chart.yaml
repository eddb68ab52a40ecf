apiVersion: v2
name: isomer
description: A functions platform for Kubernetes, with Fission's API
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [functions, serverless, fission]
annotations:
  artifacthub.io/license: Apache-2.0
