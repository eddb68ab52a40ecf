# What the cluster tests install with. Requests are small, so that everything fits on one node with two cores.
repository: localhost
imageTag: test
routerServiceType: ClusterIP
router:
  preStopSleep: 3
  resources: &small { requests: { cpu: 20m } }
executor:
  preStopSleep: 3
  resources: *small
storagesvc:
  preStopSleep: 3
  resources: *small
functionState:
  preStopSleep: 3
  resources: *small
statestore:
  embedded:
    resources: *small
billing:
  preStopSleep: 3
  resources: *small
workflows:
  preStopSleep: 3
console:
  preStopSleep: 0
access: { replicas: 1 }
gatewayAPI: { enabled: true }
