# The uid marks the objects that these specs own. With another, they would not know them again.
apiVersion: fission.io/v1
kind: DeploymentConfig
name: shop
uid: 6f1d7c0e-3b0a-4a57-9a0c-52c1e5d3b7a4
