# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: canaryconfigs.fission.io
spec:
  group: fission.io
  names:
    kind: CanaryConfig
    listKind: CanaryConfigList
    plural: canaryconfigs
    singular: canaryconfig
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Trigger
          type: string
          jsonPath: .spec.trigger
        - name: Status
          type: string
          jsonPath: .status.status
        - name: Weight
          type: integer
          jsonPath: .status.progress.weight
        - name: Calls
          type: integer
          jsonPath: .status.progress.calls
        - name: Failures
          type: integer
          jsonPath: .status.progress.failures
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
                - trigger
                - newfunction
                - oldfunction
              properties:
                trigger:
                  type: string
                  description: The HTTPTrigger whose traffic moves.
                newfunction:
                  type: string
                  description: The Function or FunctionVersion that gains traffic.
                oldfunction:
                  type: string
                  description: The Function or FunctionVersion that loses it.
                weightincrement:
                  type: integer
                  description: Percentage points moved in each step.
                duration:
                  type: string
                  description: The time between steps, such as 2m.
                failurethreshold:
                  type: integer
                  description: Roll back when more than this percentage of calls fail.
                failureType:
                  type: string
                  description: Always status-code.
            status:
              type: object
              properties:
                status:
                  type: string
                  description: pending, succeeded, failed or aborted.
                progress:
                  type: object
                  required:
                    - trigger
                    - oldfunction
                    - newfunction
                    - alias
                    - step
                    - weight
                    - previousWeight
                    - phase
                    - outcome
                    - since
                    - calls
                    - failures
                    - routers
                  description: How far the rollout has come.
                  properties:
                    trigger:
                      type: string
                      description: This and the next two are from the spec that the rollout began with.
                    oldfunction:
                      type: string
                    newfunction:
                      type: string
                    alias:
                      type: string
                      description: The FunctionAlias that moves. Empty if the trigger's weights do.
                    step:
                      type: integer
                      description: Counts from 1.
                    weight:
                      type: integer
                      description: The new side's percentage of calls in this step.
                    previousWeight:
                      type: integer
                      description: Its percentage before this step.
                    phase:
                      type: string
                      enum:
                        - moving
                        - observing
                        - ended
                      description: "moving: the weight may not have been set yet."
                    outcome:
                      type: string
                      enum:
                        - ""
                        - succeeded
                        - failed
                        - aborted
                      description: Set when this move is the last.
                    since:
                      type: string
                      format: date-time
                      description: When the step began.
                    calls:
                      type: integer
                      format: int64
                      description: The new side's calls in this step.
                    failures:
                      type: integer
                      format: int64
                      description: Those of them that failed.
                    routers:
                      type: array
                      description: Each router's own counts when they were last read.
                      items:
                        type: object
                        required:
                          - epoch
                          - calls
                          - errors
                        properties:
                          epoch:
                            type: string
                          calls:
                            type: integer
                            format: int64
                          errors:
                            type: integer
                            format: int64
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
