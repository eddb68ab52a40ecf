# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: messagequeuetriggers.fission.io
spec:
  group: fission.io
  names:
    kind: MessageQueueTrigger
    listKind: MessageQueueTriggerList
    plural: messagequeuetriggers
    singular: messagequeuetrigger
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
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
                - topic
              properties:
                mqtkind:
                  type: string
                  description: keda for a connector that KEDA scales; anything else for the built-in consumer.
                messageQueueType:
                  type: string
                  description: The kind of broker, such as kafka.
                topic:
                  type: string
                  description: The topic to read.
                respTopic:
                  type: string
                  description: Gets the replies of calls that worked.
                errorTopic:
                  type: string
                  description: Gets the messages that failed.
                maxRetries:
                  type: integer
                  description: Tries after the first.
                contentType:
                  type: string
                  description: The Content-Type of each call.
                functionref:
                  type: object
                  required:
                    - type
                    - name
                  description: The function to call, or the Workflow to start.
                  properties:
                    type:
                      type: string
                      enum:
                        - name
                        - function-weights
                        - workflow
                      description: One function, a weighted choice among several, or a Workflow to start.
                    name:
                      type: string
                      maxLength: 63
                      description: A Function or Workflow in the same namespace. Empty when weights are given.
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
                pollingInterval:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  description: "keda: seconds between looks at the backlog."
                cooldownPeriod:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  description: "keda: idle seconds before scaling down."
                minReplicaCount:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  description: "keda: the fewest consumers."
                maxReplicaCount:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  description: "keda: the most consumers."
                metadata:
                  type: object
                  description: Settings of the broker connection.
                  additionalProperties:
                    type: string
                secret:
                  type: string
                  description: The Secret with the broker's credentials.
                podspec:
                  type: object
                  required:
                    - containers
                  description: Placement and resources of the connector's pod.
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
