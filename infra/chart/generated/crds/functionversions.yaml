# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: functionversions.fission.io
spec:
  group: fission.io
  names:
    kind: FunctionVersion
    listKind: FunctionVersionList
    plural: functionversions
    singular: functionversion
    shortNames:
      - fnver
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Sequence
          type: integer
          jsonPath: .spec.sequence
        - name: PackageDigest
          type: string
          jsonPath: .spec.packageDigest
        - name: PublishedAt
          type: date
          jsonPath: .spec.publishedAt
      schema:
        openAPIV3Schema:
          type: object
          required:
            - metadata
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - functionName
                - functionUID
                - functionGeneration
                - sequence
                - snapshot
                - packageDigest
                - publishedAt
              properties:
                functionName:
                  type: string
                  maxLength: 63
                  description: The Function that this belongs to.
                functionUID:
                  type: string
                  description: The Function's uid when this was published.
                functionGeneration:
                  type: integer
                  format: int64
                  description: The Function's generation when this was published.
                sequence:
                  type: integer
                  minimum: 1
                  format: int64
                  description: The number of the version.
                snapshot:
                  type: object
                  required:
                    - environment
                    - package
                    - InvokeStrategy
                  description: The Function's spec when this was published.
                  properties:
                    environment:
                      type: object
                      required:
                        - namespace
                      description: The Environment that runs the code.
                      properties:
                        name:
                          type: string
                          maxLength: 63
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                        namespace:
                          type: string
                          description: Empty, or this object's own namespace.
                    package:
                      type: object
                      properties:
                        packageref:
                          type: object
                          description: The Package that holds the code.
                          properties:
                            name:
                              type: string
                              maxLength: 63
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                            namespace:
                              type: string
                              description: Empty, or the Function's own namespace.
                            resourceversion:
                              type: string
                              description: Changing this reloads the function. The current Package is always the one used.
                        functionName:
                          type: string
                          description: The entry point, in the form that the runtime expects.
                    secrets:
                      nullable: true
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      description: Secrets given to the function as files.
                      items:
                        type: object
                        required:
                          - name
                          - namespace
                        properties:
                          name:
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          namespace:
                            type: string
                            description: The Function's own namespace.
                          mountPath:
                            type: string
                            description: The folder for its files, under /secrets or /configs. By default <namespace>/<name>.
                    configmaps:
                      nullable: true
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      description: ConfigMaps given to the function as files.
                      items:
                        type: object
                        required:
                          - name
                          - namespace
                        properties:
                          name:
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          namespace:
                            type: string
                            description: The Function's own namespace.
                          mountPath:
                            type: string
                            description: The folder for its files, under /secrets or /configs. By default <namespace>/<name>.
                    env:
                      nullable: true
                      type: array
                      description: The function's environment variables.
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                            description: A literal value.
                          valueFrom:
                            type: object
                            description: Takes the value from one key of a Secret or ConfigMap.
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              secretKeyRef:
                                type: object
                                required:
                                  - key
                                properties:
                                  name:
                                    default: ""
                                    description: An object in the same namespace.
                                    type: string
                                  key:
                                    type: string
                                  optional:
                                    type: boolean
                                    description: Carry on if it does not exist.
                              configMapKeyRef:
                                type: object
                                required:
                                  - key
                                properties:
                                  name:
                                    default: ""
                                    description: An object in the same namespace.
                                    type: string
                                  key:
                                    type: string
                                  optional:
                                    type: boolean
                                    description: Carry on if it does not exist.
                    envFrom:
                      nullable: true
                      type: array
                      description: Secrets and ConfigMaps whose keys all become variables.
                      items:
                        type: object
                        properties:
                          prefix:
                            type: string
                            description: Put before each key to make the name of its variable.
                          secretRef:
                            type: object
                            properties:
                              name:
                                default: ""
                                description: An object in the same namespace.
                                type: string
                              optional:
                                type: boolean
                                description: Carry on if it does not exist.
                          configMapRef:
                            type: object
                            properties:
                              name:
                                default: ""
                                description: An object in the same namespace.
                                type: string
                              optional:
                                type: boolean
                                description: Carry on if it does not exist.
                    resources:
                      type: object
                      description: Overrides the Environment's CPU and memory.
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        limits:
                          type: object
                          description: "The most that may be used, by resource: cpu, memory."
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                        requests:
                          type: object
                          description: What is set aside, by resource.
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                    InvokeStrategy:
                      type: object
                      properties:
                        StrategyType:
                          type: string
                          description: Empty or "execution".
                        ExecutionStrategy:
                          type: object
                          description: How instances are made and scaled.
                          properties:
                            ExecutorType:
                              type: string
                              description: poolmgr (the default), newdeploy or container.
                            MinScale:
                              type: integer
                              description: "newdeploy and container: instances kept when idle."
                            MaxScale:
                              type: integer
                              description: "newdeploy and container: the most instances."
                            TargetCPUPercent:
                              type: integer
                              description: "Deprecated: use hpaMetrics."
                            SpecializationTimeout:
                              type: integer
                              description: Seconds allowed for loading the code; never less than 120.
                            hpaMetrics:
                              type: array
                              description: What the autoscaler follows.
                              items:
                                type: object
                                required:
                                  - type
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  type:
                                    type: string
                            hpaBehavior:
                              type: object
                              description: How fast the autoscaler moves.
                              x-kubernetes-preserve-unknown-fields: true
                              properties: {}
                    functionTimeout:
                      type: integer
                      description: Seconds allowed for a call; 60 by default.
                    idletimeout:
                      type: integer
                      description: Seconds before an idle instance ends; 120 by default.
                    concurrency:
                      type: integer
                      description: "poolmgr: the most instances; 500 by default."
                    requestsPerPod:
                      type: integer
                      description: "poolmgr: calls that one instance runs at once; 1 by default."
                    onceOnly:
                      type: boolean
                      description: "poolmgr: a fresh instance for every call."
                    retainPods:
                      type: integer
                      description: "poolmgr: instances kept however long they idle."
                    podspec:
                      type: object
                      required:
                        - containers
                      description: "container: the pod to run."
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        containers:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                              image:
                                type: string
                              command:
                                type: array
                                items:
                                  type: string
                              args:
                                type: array
                                items:
                                  type: string
                              env:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                      description: A literal value.
                                    valueFrom:
                                      type: object
                                      description: Takes the value from one key of a Secret or ConfigMap.
                                      x-kubernetes-preserve-unknown-fields: true
                                      properties:
                                        secretKeyRef:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            name:
                                              default: ""
                                              description: An object in the same namespace.
                                              type: string
                                            key:
                                              type: string
                                            optional:
                                              type: boolean
                                              description: Carry on if it does not exist.
                                        configMapKeyRef:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            name:
                                              default: ""
                                              description: An object in the same namespace.
                                              type: string
                                            key:
                                              type: string
                                            optional:
                                              type: boolean
                                              description: Carry on if it does not exist.
                              envFrom:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    prefix:
                                      type: string
                                      description: Put before each key to make the name of its variable.
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          default: ""
                                          description: An object in the same namespace.
                                          type: string
                                        optional:
                                          type: boolean
                                          description: Carry on if it does not exist.
                                    configMapRef:
                                      type: object
                                      properties:
                                        name:
                                          default: ""
                                          description: An object in the same namespace.
                                          type: string
                                        optional:
                                          type: boolean
                                          description: Carry on if it does not exist.
                              ports:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - containerPort
                                  x-kubernetes-preserve-unknown-fields: true
                                  properties:
                                    name:
                                      type: string
                                    containerPort:
                                      type: integer
                                      minimum: -2147483648
                                      maximum: 2147483647
                              resources:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  limits:
                                    type: object
                                    description: "The most that may be used, by resource: cpu, memory."
                                    additionalProperties:
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                                  requests:
                                    type: object
                                    description: What is set aside, by resource.
                                    additionalProperties:
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                              securityContext:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  privileged:
                                    type: boolean
                                  allowPrivilegeEscalation:
                                    type: boolean
                                  capabilities:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      add:
                                        type: array
                                        items:
                                          type: string
                        initContainers:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                              image:
                                type: string
                              command:
                                type: array
                                items:
                                  type: string
                              args:
                                type: array
                                items:
                                  type: string
                              env:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                      description: A literal value.
                                    valueFrom:
                                      type: object
                                      description: Takes the value from one key of a Secret or ConfigMap.
                                      x-kubernetes-preserve-unknown-fields: true
                                      properties:
                                        secretKeyRef:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            name:
                                              default: ""
                                              description: An object in the same namespace.
                                              type: string
                                            key:
                                              type: string
                                            optional:
                                              type: boolean
                                              description: Carry on if it does not exist.
                                        configMapKeyRef:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            name:
                                              default: ""
                                              description: An object in the same namespace.
                                              type: string
                                            key:
                                              type: string
                                            optional:
                                              type: boolean
                                              description: Carry on if it does not exist.
                              envFrom:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    prefix:
                                      type: string
                                      description: Put before each key to make the name of its variable.
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          default: ""
                                          description: An object in the same namespace.
                                          type: string
                                        optional:
                                          type: boolean
                                          description: Carry on if it does not exist.
                                    configMapRef:
                                      type: object
                                      properties:
                                        name:
                                          default: ""
                                          description: An object in the same namespace.
                                          type: string
                                        optional:
                                          type: boolean
                                          description: Carry on if it does not exist.
                              ports:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - containerPort
                                  x-kubernetes-preserve-unknown-fields: true
                                  properties:
                                    name:
                                      type: string
                                    containerPort:
                                      type: integer
                                      minimum: -2147483648
                                      maximum: 2147483647
                              resources:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  limits:
                                    type: object
                                    description: "The most that may be used, by resource: cpu, memory."
                                    additionalProperties:
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                                  requests:
                                    type: object
                                    description: What is set aside, by resource.
                                    additionalProperties:
                                      anyOf:
                                        - type: integer
                                        - type: string
                                      x-kubernetes-int-or-string: true
                              securityContext:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  privileged:
                                    type: boolean
                                  allowPrivilegeEscalation:
                                    type: boolean
                                  capabilities:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      add:
                                        type: array
                                        items:
                                          type: string
                        volumes:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                              hostPath:
                                type: object
                                required:
                                  - path
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  path:
                                    type: string
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                        hostNetwork:
                          type: boolean
                        hostPID:
                          type: boolean
                        hostIPC:
                          type: boolean
                        serviceAccountName:
                          type: string
                        serviceAccount:
                          type: string
                    streaming:
                      type: object
                      description: "Present, even empty: replies stream, under these limits."
                      properties:
                        protocol:
                          default: auto
                          type: string
                          enum:
                            - auto
                            - sse
                            - chunked
                            - websocket
                        idleTimeoutSeconds:
                          type: integer
                          minimum: 0
                          description: The longest silence; 60 by default.
                        maxDurationSeconds:
                          type: integer
                          minimum: 0
                          description: The longest life of a stream; 0 is no limit.
                    tool:
                      type: object
                      description: Offers the function as an MCP tool.
                      properties:
                        description:
                          type: string
                          description: Tells a model what the tool does.
                        inputSchema:
                          x-kubernetes-preserve-unknown-fields: true
                          description: The JSON Schema of the arguments.
                        toolName:
                          type: string
                          pattern: ^[a-zA-Z0-9_-]{1,64}$
                          description: By default <namespace>-<function>.
                        alias:
                          type: string
                          maxLength: 63
                          description: Serve the tool from this FunctionAlias.
                    state:
                      type: object
                      description: Gives the function a key-value store.
                      properties:
                        keyspace:
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: Functions that name the same keyspace share it. By default the function's name.
                        defaultTTL:
                          type: string
                          description: How long a key lives when its write does not say.
                        maxValueBytes:
                          type: integer
                          minimum: 0
                          format: int64
                          description: The largest value; 0 means 256 KiB.
                        maxKeys:
                          type: integer
                          minimum: 0
                          format: int64
                          description: The most keys; 0 means 10,000.
                        backend:
                          type: string
                          description: Not used.
                        sticky:
                          type: object
                          required:
                            - source
                            - name
                          description: Calls that agree in this value prefer the same instance.
                          properties:
                            source:
                              type: string
                              enum:
                                - header
                                - queryparam
                            name:
                              type: string
                    invocation:
                      type: object
                      description: How asynchronous calls are retried and reported.
                      properties:
                        retry:
                          type: object
                          properties:
                            maxAttempts:
                              type: integer
                              description: How many tries, the first included.
                            backoffBase:
                              type: string
                              description: The wait after the first failure, such as 1s. It doubles each time.
                            backoffCap:
                              type: string
                              description: The longest wait between tries.
                            jitter:
                              type: boolean
                              description: Shorten each wait by a random amount. On unless false.
                        maxAge:
                          type: string
                          description: A call still undelivered after this long is given up; 6h by default.
                        onSuccess:
                          type: object
                          description: Gets the result of a call that worked.
                          properties:
                            function:
                              type: object
                              required:
                                - type
                                - name
                              description: The function to call.
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - name
                                    - function-weights
                                  description: One function, or a weighted choice among several.
                                name:
                                  type: string
                                  maxLength: 63
                                  description: A Function in the same namespace. Empty when weights are given.
                                functionweights:
                                  nullable: true
                                  type: object
                                  description: The share of calls for each Function.
                                  additionalProperties:
                                    type: integer
                                alias:
                                  type: string
                                  maxLength: 63
                                  description: Call this FunctionAlias of the function.
                                version:
                                  type: string
                                  maxLength: 63
                                  description: Call this FunctionVersion of the function.
                            topic:
                              type: object
                              required:
                                - messageQueueType
                                - topic
                              description: The topic to publish to.
                              properties:
                                messageQueueType:
                                  type: string
                                  description: statestore or kafka.
                                topic:
                                  type: string
                                  maxLength: 249
                                  pattern: ^[a-zA-Z0-9._-]+$
                        onFailure:
                          type: object
                          description: Gets a call that was given up.
                          properties:
                            function:
                              type: object
                              required:
                                - type
                                - name
                              description: The function to call.
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - name
                                    - function-weights
                                  description: One function, or a weighted choice among several.
                                name:
                                  type: string
                                  maxLength: 63
                                  description: A Function in the same namespace. Empty when weights are given.
                                functionweights:
                                  nullable: true
                                  type: object
                                  description: The share of calls for each Function.
                                  additionalProperties:
                                    type: integer
                                alias:
                                  type: string
                                  maxLength: 63
                                  description: Call this FunctionAlias of the function.
                                version:
                                  type: string
                                  maxLength: 63
                                  description: Call this FunctionVersion of the function.
                            topic:
                              type: object
                              required:
                                - messageQueueType
                                - topic
                              description: The topic to publish to.
                              properties:
                                messageQueueType:
                                  type: string
                                  description: statestore or kafka.
                                topic:
                                  type: string
                                  maxLength: 249
                                  pattern: ^[a-zA-Z0-9._-]+$
                    provisionedConcurrency:
                      type: object
                      required:
                        - target
                      description: "poolmgr: loads instances ahead of calls."
                      properties:
                        target:
                          type: integer
                          minimum: 1
                          description: Instances kept loaded.
                        windows:
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - name
                          items:
                            type: object
                            required:
                              - name
                              - start
                              - duration
                              - target
                            properties:
                              name:
                                type: string
                                minLength: 1
                                maxLength: 63
                              start:
                                type: string
                                minLength: 1
                                description: A cron expression for when the window opens.
                              duration:
                                type: string
                                pattern: ^[0-9]+(ns|us|µs|ms|s|m|h)$
                                description: How long it stays open.
                              target:
                                type: integer
                                minimum: 0
                                description: Replaces the usual target while it is open.
                    versioning:
                      type: object
                      description: Publishes and prunes FunctionVersions.
                      properties:
                        mode:
                          default: auto
                          description: Whether each change publishes a version.
                          type: string
                          enum:
                            - auto
                            - manual
                        retain:
                          type: integer
                          minimum: 1
                          description: Versions to keep; 10 by default.
                packageDigest:
                  type: string
                  description: Identifies the code.
                envObservedGeneration:
                  type: integer
                  format: int64
                  description: The Environment's generation then. A record, not a pin.
                envRuntimeImage:
                  type: string
                  description: The Environment's image then. A record, not a pin.
                publishedAt:
                  type: string
                  format: date-time
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable; delete the object and create it again
