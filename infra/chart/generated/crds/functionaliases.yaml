# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: functionaliases.fission.io
spec:
  group: fission.io
  names:
    kind: FunctionAlias
    listKind: FunctionAliasList
    plural: functionaliases
    singular: functionalias
    shortNames:
      - fnalias
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Function
          type: string
          jsonPath: .spec.functionName
        - name: Version
          type: string
          jsonPath: .spec.version
        - name: Weight
          type: integer
          jsonPath: .spec.weight
        - name: ResolvedVersion
          type: string
          jsonPath: .status.resolvedVersion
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
              properties:
                functionName:
                  type: string
                  maxLength: 63
                  description: The Function that this belongs to.
                version:
                  type: string
                  description: The FunctionVersion to call.
                packageDigest:
                  type: string
                  pattern: ^sha256:[a-f0-9]{64}$
                  description: Call the newest version that has this code.
                weight:
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: The percentage of calls for the primary target.
                secondaryVersion:
                  type: string
                  description: The FunctionVersion that gets the other calls.
            status:
              type: object
              properties:
                resolvedVersion:
                  type: string
                  description: The version that the alias stands for now.
                history:
                  type: array
                  description: Earlier targets, oldest first.
                  items:
                    type: object
                    required:
                      - version
                      - switchedAt
                    properties:
                      version:
                        type: string
                      packageDigest:
                        type: string
                      switchedAt:
                        type: string
                        format: date-time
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
