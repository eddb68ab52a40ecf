# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: environments.fission.io
spec:
  group: fission.io
  names:
    kind: Environment
    listKind: EnvironmentList
    plural: environments
    singular: environment
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Image
          type: string
          jsonPath: .spec.runtime.image
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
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
                - version
                - runtime
              properties:
                version:
                  type: integer
                  minimum: 1
                  maximum: 3
                  description: "1: single files. 2: archives and builders too. 3: poolsize counts too."
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable; delete the object and create it again
                runtime:
                  type: object
                  required:
                    - image
                  properties:
                    image:
                      type: string
                      description: The image that runs functions.
                    container:
                      type: object
                      required:
                        - name
                      description: Merged over the generated container.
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
                    podspec:
                      type: object
                      required:
                        - containers
                      description: Merged over the generated pod.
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
                builder:
                  type: object
                  properties:
                    image:
                      type: string
                      description: "The image that builds source archives. Empty: no builder."
                    command:
                      type: string
                      description: The build command for Packages that name none.
                    container:
                      type: object
                      required:
                        - name
                      description: Merged over the generated container.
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
                    podspec:
                      type: object
                      required:
                        - containers
                      description: Merged over the generated pod.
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
                poolsize:
                  type: integer
                  minimum: 0
                  description: Warm instances to keep ready, in version 3.
                allowedFunctionsPerContainer:
                  type: string
                  enum:
                    - single
                    - infinite
                  description: Whether an instance serves one function or all of them.
                allowAccessToExternalNetwork:
                  type: boolean
                  description: Leave the Istio sidecar out of the pods.
                resources:
                  type: object
                  description: CPU and memory of each instance.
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
                terminationGracePeriod:
                  default: 90
                  description: Seconds that an instance gets to finish its calls.
                  type: integer
                  minimum: 0
                  format: int64
                keeparchive:
                  type: boolean
                  description: Hand the runtime the archive itself, not its unpacked files.
                imagepullsecret:
                  type: string
                  description: The Secret with which both images are pulled.
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation that the controller last saw.
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  description: What the controllers have found.
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        pattern: ^\S+$
                        description: What is being reported, such as Ready.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                        description: The cause, for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                      observedGeneration:
                        type: integer
                        minimum: 0
                        format: int64
                        description: The generation that this speaks of.
