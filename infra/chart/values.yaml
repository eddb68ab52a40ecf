# A value that Fission's chart also has means the same here. fission-values.yaml lists those of Fission's that do not apply.

# Each image is <repository>/<image>:<imageTag>. A service's own repository and imageTag win over these.
repository: localhost
# Empty: the chart's appVersion.
imageTag: ""
pullPolicy: IfNotPresent
# Such as [{name: my-registry}]. Each must exist in this namespace and in every function namespace.
imagePullSecrets: []

tenancy:
  # dynamic: serve defaultNamespace, additionalFissionNamespaces, and the namespace of each FissionTenant.
  # static: serve the first two. There are no tenants.
  # cluster: serve every namespace, later ones too, but for kube-* and the release's own.
  mode: dynamic
  # Seconds without a call after which a tenant's pools shrink to nothing. 0: never.
  idlePoolSeconds: 0
  # The most Secrets, ConfigMaps and objects of each Fission kind that a tenant may have. Empty: 1000.
  maxObjects:
  # What a tenant's pods may reach besides DNS, the services and the public internet.
  egress:
    # NetworkPolicy egress rules, such as a broker's: [{to: [{ipBlock: {cidr: 10.0.5.0/24}}], ports: [{port: 9092}]}].
    allow: []
    # Public ranges that they may not reach, such as those of your own nodes.
    deny: []
    # The peers that answer DNS. Empty: the pods k8s-app=kube-dns in kube-system.
    dnsPeers: []
defaultNamespace: default
additionalFissionNamespaces: []
# Create those of them that do not exist. Uninstalling leaves them.
createNamespace: true

# The type of the Service "router", and its node port if that is NodePort.
routerServiceType: LoadBalancer
routerPort: 31314
clusterDomain: cluster.local

logLevel: info
# Let callers ask the router for a failure's message.
debugEnv: false
priorityClassName: ""
# Pod fields for every service, such as nodeSelector, tolerations and affinity.
extraCoreComponentPodConfig: {}

crds:
  # hook: install and upgrade the CRDs with the release. none: you apply generated/crds/ yourself.
  mode: hook
  # Replace CRDs that something else installed. Pass --take-ownership with it, and on Helm 4 --force-conflicts.
  takeOver: false

admissionPolicies:
  enabled: true

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the router's internal listener, besides the pods of this namespace.
  routerInternalFrom: []
  # The peers that may read metrics. Empty: every pod that is not a function's.
  metricsFrom: []

internalAuth:
  enabled: true
  # Empty: generated once, and kept by upgrades. At least 32 characters. With it, `isomer rotate-keys` refuses.
  secret: ""
  # The master before this one, during a rotation.
  oldSecret: ""
  # A Secret of yours with the keys "secret" and, optionally, "oldSecret". Needed where `helm template` renders the chart.
  existingSecret: ""

# Require a token on the public listener.
authentication:
  enabled: false
  authUriPath: /auth/login
  authUsername: admin
  # Empty: generated once, as the password is.
  jwtSigningKey: ""
  jwtExpiryTime: 120
  jwtIssuer: fission
  # A Secret of yours with the keys "username", "password" and "jwtSigningKey".
  existingSecret: ""

router:
  repository: ""
  image: isomer-router
  imageTag: ""
  replicas: 2
  port: 8888
  internalPort: 8889
  # Where functions call each other.
  functionsPort: 8890
  svcLabels: {}
  svcAnnotations: {}
  # Serve /fission-function/… on the public listener.
  gatewayMode: false
  useEncodedPath: false
  # Log a line for each request.
  displayAccessLog: false
  # Through it the routers share tenants' quotas of calls. Without it, each allows the whole quota.
  redis:
    # redis://[USER:PASSWORD@]HOST:PORT, or rediss://. It is kept in the Secret "isomer-redis".
    url: ""
    # Or a Secret of yours with the key "url".
    existingSecret: ""
  # Seconds that a stopping pod goes on serving, while Services and load balancers drop it.
  preStopSleep: 5
  # How long running calls get after that.
  gracefulShutdownTimeout: 75s
  terminationGracePeriodSeconds: 90
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  # One pod at a time may be evicted, unless minAvailable or maxUnavailable is given.
  podDisruptionBudget: { enabled: true }
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 6, targetCPUUtilizationPercentage: 80 }
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    # The bodies of asynchronous calls can take 450 MiB of it.
    limits: { memory: 1536Mi }
  securityContext: &nonRoot { enabled: true, runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001 }
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  # Any setting of docs/settings.md, such as ROUTER_MAX_WAITING: 5000. It wins over the chart's.
  env: {}

executor:
  repository: ""
  image: isomer-executor
  imageTag: ""
  # One leads; the others stand by.
  replicas: 1
  provisionedConcurrency: { enabled: true, maxPerFunction: 20, maxInflightPerFunction: 4 }
  preStopSleep: 5
  terminationGracePeriodSeconds: 90
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

storagesvc:
  repository: ""
  image: isomer-storage
  imageTag: ""
  # More than one needs S3 or a volume.
  replicas: 1
  maxArchiveSizeMib: 256
  # The interval is in minutes.
  archivePruner: { enabled: true, interval: 60 }
  # Hosts, *.suffixes and CIDR ranges. A package's URL reaches a private address only if `allow` covers it.
  imports: { allow: [], deny: [] }
  preStopSleep: 5
  terminationGracePeriodSeconds: 90
  deploymentStrategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 20m, memory: 128Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# Builds source Packages: the Deployment "buildermgr". See docs/builder-pods.md.
buildermgr:
  enabled: true
  repository: ""
  image: isomer-builder
  imageTag: ""
  # One leads, and only that one has live logs.
  replicas: 1
  timeoutSeconds: 900
  # Of a build's result, unpacked; and of all that its pod writes.
  maxResultMib: 1024
  maxDiskMib: 4096
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 96Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

releaseController:
  enabled: true
  repository: ""
  image: isomer-release-controller
  imageTag: ""
  replicas: 1
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 96Mi }
    limits: { memory: 512Mi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# It runs unless tenancy.mode is static. templates/_tenancy.tpl repeats these defaults, and those of `access`.
tenantController:
  repository: ""
  image: isomer-tenant-controller
  imageTag: ""
  # One leads; all of them serve exports and purges.
  replicas: 1
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 96Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# The relay by which tenants' CLIs reach the services: the StatefulSet "isomer-access". It needs tenants and internalAuth.
access:
  enabled: true
  repository: ""
  image: isomer-access
  imageTag: ""
  replicas: 2
  terminationGracePeriodSeconds: 30
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 48Mi }
    limits: { memory: 512Mi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# The database of asynchronous calls, keyed state, topics, workflows and billing. Without it, those are off whatever they say.
statestore:
  enabled: true
  # embedded: one PostgreSQL pod. external: your PostgreSQL.
  mode: embedded
  external:
    # postgres://USER:PASSWORD@HOST:PORT/DATABASE. It is kept in the Secret "statestore-postgres".
    dsn: ""
    # Or a Secret of yours with the key "dsn".
    existingSecret: ""
  embedded:
    # Any image with sh and PostgreSQL's programs on its PATH. Another major version cannot read the volume.
    repository: docker.io/library
    image: postgres
    imageTag: "18"
    # Empty: generated once, and kept by upgrades.
    password: ""
    # Or a Secret of yours with the key "password". Needed where `helm template` renders the chart.
    existingSecret: ""
    storageSize: 8Gi
    # Empty: as persistence.storageClass. If persistence.enabled is false, only this or existingClaim gives it a volume.
    storageClassName: ""
    existingClaim: ""
    # Those of postgresql.conf, such as shared_buffers: 512MB. They win over the chart's.
    settings: {}
    terminationGracePeriodSeconds: 60
    resources:
      requests: { cpu: 100m, memory: 256Mi }
      limits: { memory: 1Gi }
    securityContext: *nonRoot
    priorityClassName: ""
    extraCoreComponentPodConfig: {}

# The routers queue and deliver calls, and take what is published to topics. router.env has their limits.
asyncInvocation:
  enabled: true

# Keyed state: the Deployment "statesvc".
functionState:
  enabled: true
  repository: ""
  image: isomer-state
  imageTag: ""
  replicas: 1
  port: 8893
  preStopSleep: 5
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 20m, memory: 96Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# The reader of topics and brokers: the Deployment "mqtrigger-statestore".
eventing:
  enabled: true
  repository: ""
  image: isomer-mq-trigger
  imageTag: ""
  # Each partition is read by one of them at a time.
  replicas: 1
  # Hosts, *.suffixes and CIDR ranges. A tenant's trigger reaches a broker at a private address only if `allow` covers it.
  brokers: { allow: [], deny: [] }
  # A delivery that is under way gets all but 5 s of it.
  terminationGracePeriodSeconds: 70
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 96Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# The platform's own Kafka, for triggers that name no servers and for asynchronous destinations.
kafka:
  enabled: false
  # HOST:PORT, with commas between.
  brokers: broker.kafka:9092
  authentication:
    # With any of the keys caCert, userCert, userKey, sasl, username and password.
    existingSecret: ""
    # The last three are PEM text: pass them with --set-file.
    tls: { enabled: false, insecureSkipVerify: false, caCert: "", userCert: "", userKey: "" }

# Connectors for triggers of mqtkind keda, wherever KEDA is installed. See docs/keda.md.
mqt_keda:
  enabled: true
  # Hosts, *.suffixes and IPv4 ranges that KEDA may ask for a tenant. For any other, the shared consumer reads.
  scalerHosts: []
  # Over all its triggers.
  maxPodsPerTenant: 10
  # For the types that Isomer has no driver for: aws_sqs, awskinesis and gcp_pubsub, each with an image and a tag.
  connector_images: {}

# Time and watch triggers: the Deployment "event-trigger". It needs the state store.
timer:
  enabled: true
  repository: ""
  image: isomer-event-trigger
  imageTag: ""
  # kubewatcher.replicas counts too, if it is higher.
  replicas: 1
  # Of a schedule that names none.
  timeZone: UTC
  # A call that is under way gets all but 5 s of it.
  terminationGracePeriodSeconds: 70
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 96Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# The workflow engine: the Deployment "workflow". It needs the state store. See docs/workflow-engine.md.
workflows:
  enabled: true
  repository: ""
  image: isomer-workflow
  imageTag: ""
  # None leads: any of them can carry on any run.
  replicas: 1
  port: 8892
  preStopSleep: 5
  # A step that is under way gets what the sleep leaves of it, less 5 s. One that is cut off is called again.
  terminationGracePeriodSeconds: 70
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 128Mi }
    # The replies to 256 calls can take 1 GiB of it.
    limits: { memory: 2Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# Functions as tools for AI agents: the Deployment and Service "mcp". See docs/mcp.md.
mcp:
  enabled: false
  repository: ""
  image: isomer-mcp
  imageTag: ""
  # Any replica serves any session, so they need no affinity.
  replicas: 1
  port: 8890
  # Where your gateway serves it, for the CLI to show, such as https://tools.example.com/mcp.
  publicUrl: ""
  # Callers need no credential. Only without authentication.enabled, and without tenants.
  allowInsecure: false
  # The web pages that may call, such as https://app.example.com.
  allowedOrigins: []
  # NetworkPolicy peers that may reach the port. Empty: anyone.
  from: []
  preStopSleep: 5
  # A call that is under way gets what the sleep leaves of it, less 5 s.
  terminationGracePeriodSeconds: 70
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 128Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# The web console: the Deployment and Service "console". `isomer console` works without it. See docs/console.md.
console:
  enabled: true
  repository: ""
  image: isomer-console
  imageTag: ""
  replicas: 1
  port: 8899
  # Where your own gateway serves it, such as https://console.example.com. It answers to no other outside name.
  publicUrl: ""
  ingress:
    enabled: false
    # A name that serves no functions.
    host: ""
    className: ""
    # The certificate. Empty: the controller's default.
    tlsSecret: ""
    annotations: {}
  # NetworkPolicy peers that may reach the port. Empty: anyone.
  from: []
  sessionSeconds: 43200
  # A Secret of yours with the key "sessionKey", of 32 characters or more. Changing the key signs everyone out.
  existingSecret: ""
  preStopSleep: 5
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 96Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# OpenWhisk's API: the Deployment and Service "openwhisk". It needs the state store. See docs/openwhisk.md.
openwhisk:
  enabled: false
  repository: ""
  image: isomer-openwhisk
  imageTag: ""
  replicas: 1
  port: 8898
  # Where your gateway serves it, for the CLI to show, such as https://fn.example.com. Actions use the Service.
  publicUrl: ""
  # NetworkPolicy peers that may reach the port, besides functions. Empty: anyone.
  from: []
  preStopSleep: 5
  # A blocking call gets what the sleep leaves of it, less 5 s.
  terminationGracePeriodSeconds: 70
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 10m, memory: 128Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# Usage, history and invoices: the Deployment "billing-ingest". It needs the state store, or a database of its own.
billing:
  enabled: true
  # Whose record of a call is billed. router: the gateway's logs only check it. gateway: only those logs are billed.
  source: router
  # Where days and months begin. Choose it before the first call.
  timeZone: UTC
  # How long after its end a month waits for late usage.
  graceHours: 72
  invoicePrefix: INV-
  # No invoice gets a lower number. After a restore, set it above the last that was sent.
  firstInvoiceNumber: 1
  # The text of a file of plans, so that its decimals stay as written: --set-file billing.plans=plans.yaml.
  plans: ""
  retention: { historyDays: 45, logDays: 14, usageMonths: 24 }
  database:
    # A Secret of yours with the key "dsn", in place of the state store.
    existingSecret: ""
  # POST /ingest, for the gateway's logs.
  ingest:
    # A Secret of yours with the keys "token" and, optionally, "oldToken". Needed where `helm template` renders the chart.
    # Empty: "isomer-ingest-token", which is generated once.
    existingSecret: ""
    # The NetworkPolicy peers that may reach billing-ingest besides the services, such as the gateway's pods.
    from: []
  # Where budgets' alerts are posted.
  alerts:
    url: ""
    # A Secret of yours with the key "token", which is sent as a bearer token.
    existingSecret: ""
  # Export usage and invoices to a CouchDB of yours.
  couchdb:
    url: ""
    database: isomer_billing
    # A Secret of yours with the keys "username" and "password".
    existingSecret: ""
  # Where each router and executor keeps usage until billing-ingest has it.
  spool:
    maxSize: 2Gi
    # What a stopping pod gets to empty it. It is added to the pod's terminationGracePeriodSeconds.
    drainSeconds: 20
    # A folder on every node, owned by user 10001, in which a spool outlives its pod. Empty: an emptyDir.
    hostPath: ""
  repository: ""
  image: isomer-billing-ingest
  imageTag: ""
  replicas: 1
  preStopSleep: 5
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources:
    requests: { cpu: 20m, memory: 128Mi }
    limits: { memory: 1Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}
  env: {}

# See docs/backup.md.
backup:
  # Have K8up's backups of this namespace include all resources and keys. It needs K8up's CRDs.
  enabled: false
  # Stop every service, and run the pod "isomer-restore". infra/backup/restore.sh sets it, and takes it back.
  restoring: false
  repository: ""
  image: isomer-backup
  imageTag: ""
  resources:
    requests: { cpu: 10m, memory: 128Mi }
    # It holds all Packages at once, with their inline code.
    limits: { memory: 2Gi }
  securityContext: *nonRoot
  priorityClassName: ""
  extraCoreComponentPodConfig: {}

# The Ingresses and HTTPRoutes that triggers ask for.
edge:
  ingressClassName: ""
  # The annotations that a trigger may put on them.
  allowedAnnotations: ["*"]
  # Those that a tenant's trigger may, and the Gateways that it may name, as name or namespace/name.
  tenantAnnotations: []
  tenantGateways: []

gatewayAPI:
  enabled: false
  # The Gateway of triggers that name none, as name or namespace/name.
  defaultParentRef: ""

# Where archives are kept.
persistence:
  # false: in the pod, and lost with it. So is the bundled database.
  enabled: true
  # local or s3.
  storageType: local
  existingClaim: ""
  # Empty: the cluster's default class. "-": no class.
  storageClass: ""
  accessMode: ReadWriteOnce
  size: 8Gi
  s3:
    bucketName: ""
    subDir: ""
    region: ""
    endPoint: ""
    accessKeyId: ""
    secretAccessKey: ""
    # A Secret of yours with the keys "accessKeyId" and "secretAccessKey".
    existingSecret: ""

# The sidecar in function pods and builder pods.
fetcher:
  repository: ""
  image: isomer-fetcher
  imageTag: ""
  # Registries of OCI packages that may be reached without TLS, separated by commas.
  allowInsecureRegistries: ""
  resource:
    cpu: { requests: 10m, limits: "" }
    mem: { requests: 48Mi, limits: "" }

# The images that `isomer deploy` gives the Environments that it creates.
nodeRuntime:
  repository: ""
  image: isomer-node-env
  imageTag: ""
nodeBuilder:
  repository: ""
  image: isomer-node-builder
  imageTag: ""
pythonRuntime:
  repository: ""
  image: isomer-python-env
  imageTag: ""
pythonBuilder:
  repository: ""
  image: isomer-python-builder
  imageTag: ""

# Pod fields for every pod that runs users' code. Users cannot override them.
runtimePodSpec:
  enabled: false
  podSpec:
    securityContext: { runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001 }
# Unless this is enabled, builder pods get runtimePodSpec.
builderPodSpec:
  enabled: false
  podSpec:
    securityContext: { runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001 }

# For the Prometheus Operator: one for each service. An empty namespace is the release's.
serviceMonitor:
  enabled: false
  namespace: ""
  additionalServiceMonitorLabels: {}
  # Such as 30s. Empty: Prometheus's own.
  interval: ""
  scrapeTimeout: ""

# The alerts of alerts.yaml.
prometheusRule:
  enabled: false
  namespace: ""
  additionalLabels: {}
  disabledAlerts: []

# ConfigMaps for Grafana's sidecar. The namespace must exist; empty is the release's.
grafana:
  namespace: monitoring
  dashboards:
    enable: false

# Instead of the ServiceMonitors. If both are on, only those are made.
podMonitor:
  enabled: false
  namespace: ""
  additionalPodMonitorLabels: {}

# Traces, and optionally metrics and logs, over OTLP. Functions get none of these settings.
openTelemetry:
  # Such as otel-collector.observability.svc:4317. Empty: off.
  otlpCollectorEndpoint: ""
  # Or http/protobuf or http/json, for which the endpoint is a URL.
  otlpProtocol: grpc
  # No TLS for an endpoint without a scheme.
  otlpInsecure: true
  # Such as "api-key=KEY,team=shop". They are kept in a Secret.
  otlpHeaders: ""
  # In their place: a Secret of yours with the key "headers".
  existingSecret: ""
  # A Secret with the key "ca.crt", for a collector with a private CA.
  caSecret: ""
  tracesSampler: parentbased_traceidratio
  tracesSamplingRate: "0.1"
  # Of tracecontext, baggage, b3, b3multi and none.
  propagators: tracecontext,baggage
  resourceAttributes: {}
  # With otlp, metrics are also pushed. /metrics is served either way.
  metricsExporter: prometheus
  logsEnabled: false
