# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fissiontenants.fission.io
spec:
  group: fission.io
  names:
    kind: FissionTenant
    listKind: FissionTenantList
    plural: fissiontenants
    singular: fissiontenant
    shortNames:
      - ftenant
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Namespace
          type: string
          jsonPath: .spec.namespace
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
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
                - namespace
              properties:
                namespace:
                  type: string
                  minLength: 1
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  description: The namespace to serve.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable; delete the object and create it again
                functionNamespace:
                  type: string
                  maxLength: 63
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                  description: Not used.
                builderNamespace:
                  type: string
                  maxLength: 63
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                  description: Not used.
                suspended:
                  type: boolean
                  description: Stops its functions, triggers and queues. Nothing is deleted.
                trusted:
                  type: boolean
                  description: "The operator's own: no default memory limit, and no limits on its routes or outgoing traffic."
                requireApiKey:
                  type: boolean
                  description: Every call from outside needs one of its API keys.
                hosts:
                  maxItems: 100
                  type: array
                  x-kubernetes-list-type: set
                  description: The hosts that its routes may name, and no other namespace may.
                  items:
                    type: string
                    maxLength: 253
                    pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                quotas:
                  type: object
                  description: Each one that is left out is no limit.
                  properties:
                    callsPerMinute:
                      type: integer
                      minimum: 1
                      description: Of all its functions, through all routers.
                    concurrentCalls:
                      type: integer
                      minimum: 1
                      description: Calls that may be waiting or running.
                    instances:
                      type: integer
                      minimum: 1
                      description: Pods or processes, spare ones included.
                    functions:
                      type: integer
                      minimum: 1
                      description: The most Functions.
                    memoryPerFunction:
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      description: The highest memory limit that a function may have.
                    storedBytes:
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      description: Of its code, keyed state, topics and asynchronous calls.
                billing:
                  type: object
                  properties:
                    plan:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      description: The default is the plan named "default".
                    customerReference:
                      type: string
                      maxLength: 200
                      description: Printed on its invoices.
                    budget:
                      type: object
                      required:
                        - amount
                      properties:
                        amount:
                          type: string
                          pattern: ^\d{1,12}(\.\d{1,4})?$
                          description: For each period, in its plan's currency.
                        alertAt:
                          maxItems: 10
                          type: array
                          x-kubernetes-list-type: set
                          description: Percentages. The default is 80 and 100.
                          items:
                            type: integer
                            minimum: 1
                            maximum: 1000
                        suspend:
                          type: boolean
                          description: Suspends the tenant from when the amount is reached until the next period.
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
                keyGeneration:
                  type: integer
                  minimum: 0
                  description: Of the keys that it was admitted with.
                usage:
                  type: object
                  required:
                    - storedBytes
                    - countedAt
                  description: What it has stored, as last counted.
                  properties:
                    storedBytes:
                      type: integer
                      format: int64
                    countedAt:
                      type: string
                      format: date-time
                budget:
                  type: object
                  required:
                    - period
                    - amount
                    - alertedAt
                    - exhausted
                  description: Where it stands against its budget.
                  properties:
                    period:
                      type: string
                    amount:
                      type: string
                      description: The budget that this was judged against.
                    alertedAt:
                      type: integer
                      description: The highest percentage of `alertAt` that it has reached, or 0.
                    exhausted:
                      type: boolean
