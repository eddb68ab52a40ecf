packages:
  - apps/*
  - packages/*
  - e2e

# One version of each dependency for the whole workspace.
catalog:
  "@aws-sdk/client-s3": ^3.1180.0
  "@cfworker/json-schema": ^4.1.8
  "@grafana/grafana-foundation-sdk": 0.0.21
  "@hono/node-server": ^2.1.13
  "@kubernetes/client-node": ^2.0.2
  "@modelcontextprotocol/client": ^2.6.0
  "@modelcontextprotocol/server": ^2.6.0
  "@nats-io/jetstream": ^3.4.0
  "@nats-io/transport-node": ^3.4.0
  "@types/big.js": ^6.2.2
  "@types/pg": ^8.23.1
  "@types/ws": ^8.18.2
  amqplib: ^2.4.4
  big.js: ^7.0.1
  commander: ^15.1.0
  esbuild: ^0.28.2
  hono: ^5.0.3
  ignore: ^7.0.18
  ioredis: ^6.2.0
  ipaddr.js: ^2.5.0
  jose: ^6.3.1
  kafkajs: 2.2.4
  kysely: ^0.29.10
  openwhisk: ^3.21.8
  pg: ^8.23.1
  pino: ^10.4.0
  prom-client: ^15.1.3
  snappyjs: ^0.7.0
  tar-stream: ^3.3.0
  undici: ^8.14.1
  ws: ^8.23.4
  yaml: ^2.9.1
  zod: ^4.6.7

# Each of these ships its binary in a package of its own, so no install script has to run.
allowBuilds:
  "@parcel/watcher": false
  "@swc/core": false
  esbuild: false
  protobufjs: false
  unrs-resolver: false

patchedDependencies:
  kafkajs@2.2.4: patches/kafkajs@2.2.4.patch
