# The values of Fission's chart that this one does not have.

# Installing fails if one of these is set to anything but empty, false or its `except`: it would not get what it asks for.
refused:
  - values: [image]
    advice: each service has an image of its own; remove it, and set repository and imageTag to those of Isomer's images, not Fission's
  - values: [functionNamespace, builderNamespace]
    advice: pods run in their Function's own namespace; remove it
  - values: [enableIstio]
    advice: routers call pods directly, not through a Service for each function; remove it
  - values: [disableOwnerReference]
    advice: what the executor makes always has an owner; remove it
  - values: [router.deployAsDaemonSet, router.keda.enabled]
    advice: use router.replicas or router.autoscaling
  - values: [internalAuth.autoGenerate]
    advice: the chart generates the master; where `helm template` renders it, set internalAuth.existingSecret
  - values: [nameFormat]
    except: standard
    advice: the names of objects are fixed; remove it
  - values: [packageRegistry.enabled]
    advice: this release does not have that feature; remove it
  - values: [influxdb.enabled]
    advice: the executor keeps functions' logs (docs/logs.md); remove it

# These change nothing, and the notes after an install name those that were given.
ignored:
  - values: [packageRegistry, router.keda]
    reason: this release does not run that part
  - values: [influxdb, logger, busyboxImage]
    reason: the executor reads functions' logs from Kubernetes
  - values: [canaryDeployment, prometheus]
    reason: the release controller runs canaries, by the routers' own counts
  - values: [executor.provisionedConcurrency.reconcileInterval]
    reason: each change and each edge of a window is acted on as it comes
  - values: [kafka.version]
    reason: the client asks each broker what it speaks
  - values: [kafka.resources, mqt_keda.resources, kubewatcher.resources, kubewatcher.securityContext]
    reason: those parts run in the pods of eventing and timer
  - values:
      - mqt_keda.connector_images.kafka
      - mqt_keda.connector_images.nats_jetstream
      - mqt_keda.connector_images.rabbitmq
      - mqt_keda.connector_images.redis
    reason: those types run Isomer's own connector
  - values: [mqt_keda.connector_images.nats_steaming]
    reason: KEDA has no scaler for it
  - values: [analytics, analyticsNonHelmInstall, gaTrackingID, postInstallReportImage]
    reason: Isomer reports to nobody
  - values: [tenantController.enabled]
    reason: tenancy.mode decides whether it runs
  - values: [tenantController.seedExistingNamespaces]
    reason: the namespaces that the values list are served without a tenant
  - values: [webhook, preUpgradeChecks, crds.forceConflicts]
    reason: there is no webhook and no hook Job
  - values:
      - buildermgr.leaderElection
      - coverage
      - eventing.leaderElection
      - executor.adoptExistingResources
      - executor.container
      - executor.enableOCIImageVolume
      - executor.functionServices
      - executor.leaderElection
      - executor.maxPendingSpecializations
      - executor.newdeploy
      - executor.objectReaperInterval
      - executor.ociPoolIdleReapTime
      - executor.podReadyTimeout
      - executor.poolmgr
      - executor.serviceAccountCheck
      - executor.specializationConcurrency
      - executor.terminationMessagePath
      - executor.terminationMessagePolicy
      - finalizerEnabled
      - kafka.leaderElection
      - kubernetesClientBurst
      - kubernetesClientQPS
      - kubewatcher.leaderElection
      - mqt_keda.leaderElection
      - nameOverride
      - pprof
      - router.endpointSliceCache
      - router.incrementalRoutes
      - router.roundTrip
      - router.svcAddressMaxRetries
      - router.svcAddressUpdateTimeout
      - router.terminationMessagePath
      - router.terminationMessagePolicy
      - router.unTapServiceTimeout
      - serviceType
      - statestore.port
      - tenantController.leaderElection
      - terminationMessagePath
      - terminationMessagePolicy
      - timer.leaderElection
    reason: they tune Fission's insides
