apiVersion: fission.io/v1
kind: DeploymentConfig
name: order
uid: e5e8fbba-927d-4c5f-9465-d44cbd55e1bf
