# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflowruns.fission.io
spec:
  group: fission.io
  names:
    kind: WorkflowRun
    listKind: WorkflowRunList
    plural: workflowruns
    singular: workflowrun
    shortNames:
      - wfr
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Workflow
          type: string
          jsonPath: .spec.workflowRef
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Started
          type: date
          jsonPath: .status.startedAt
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
                - workflowRef
              properties:
                workflowRef:
                  type: string
                  description: The Workflow to run, in the same namespace.
                input:
                  x-kubernetes-preserve-unknown-fields: true
                  description: Any JSON, up to 256 KiB.
                workflowGeneration:
                  type: integer
                  format: int64
                  description: The Workflow's generation, for the record.
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable; delete the object and create it again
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
                phase:
                  type: string
                  enum:
                    - Pending
                    - Running
                    - Succeeded
                    - Failed
                    - Cancelled
                    - TimedOut
                activeStates:
                  type: array
                  description: Where the run is now.
                  items:
                    type: string
                versions:
                  type: array
                  description: The function versions that it names, until it ends.
                  items:
                    type: string
                startedAt:
                  type: string
                  format: date-time
                finishedAt:
                  type: string
                  format: date-time
                output:
                  x-kubernetes-preserve-unknown-fields: true
                  description: The result, if it is small.
                outputRef:
                  type: string
                  description: Where a large result is kept.
                errorType:
                  type: string
                  description: The name of the error that ended the run.
                cause:
                  type: string
                  maxLength: 1024
                  description: The start of its details.
                recentEvents:
                  type: array
                  description: The end of the history.
                  items:
                    type: object
                    required:
                      - seq
                      - type
                      - at
                    properties:
                      seq:
                        type: integer
                        format: int64
                      type:
                        type: string
                      at:
                        type: string
                        format: date-time
                      state:
                        type: string
                      attempt:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                      note:
                        type: string
