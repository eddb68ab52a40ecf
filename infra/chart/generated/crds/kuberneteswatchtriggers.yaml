# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kuberneteswatchtriggers.fission.io
spec:
  group: fission.io
  names:
    kind: KubernetesWatchTrigger
    listKind: KubernetesWatchTriggerList
    plural: kuberneteswatchtriggers
    singular: kuberneteswatchtrigger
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
                - namespace
                - type
                - functionref
              properties:
                namespace:
                  type: string
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  description: "The namespace to watch: the trigger's own."
                type:
                  type: string
                  description: pod, service, replicationcontroller or job.
                labelselector:
                  type: object
                  description: Labels that a watched object must have.
                  additionalProperties:
                    type: string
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
                lastRun:
                  type: object
                  required:
                    - id
                    - scheduledTime
                    - finishedTime
                    - result
                    - statusCode
                    - attempts
                    - callId
                  description: The last event that ended.
                  properties:
                    id:
                      type: string
                      description: The id that the function was given.
                    scheduledTime:
                      type: string
                      format: date-time
                      description: When the tick was due, or the change was seen.
                    finishedTime:
                      type: string
                      format: date-time
                      description: When its last attempt ended.
                    result:
                      type: string
                      description: Succeeded or Failed.
                    statusCode:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Of the last attempt.
                    attempts:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: How many were made.
                    callId:
                      type: string
                      description: Finds the last attempt's log lines. Empty if it has none.
