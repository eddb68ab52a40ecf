# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httptriggers.fission.io
spec:
  group: fission.io
  names:
    kind: HTTPTrigger
    listKind: HTTPTriggerList
    plural: httptriggers
    singular: httptrigger
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: URL
          type: string
          jsonPath: .spec.relativeurl
        - name: Prefix
          type: string
          jsonPath: .spec.prefix
        - name: Function
          type: string
          jsonPath: .spec.functionref.name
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
                - functionref
              properties:
                relativeurl:
                  type: string
                  description: An exact path, or a template such as /items/{id}.
                prefix:
                  type: string
                  description: Matches this path and all below it. Wins over relativeurl.
                keepPrefix:
                  type: boolean
                  description: Leave the prefix on the path that the function sees.
                methods:
                  type: array
                  x-kubernetes-list-type: set
                  description: The methods to match.
                  items:
                    type: string
                    enum:
                      - GET
                      - HEAD
                      - POST
                      - PUT
                      - PATCH
                      - DELETE
                      - CONNECT
                      - OPTIONS
                      - TRACE
                method:
                  type: string
                  enum:
                    - ""
                    - GET
                    - HEAD
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                    - CONNECT
                    - OPTIONS
                    - TRACE
                  description: One more method to match.
                host:
                  type: string
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                  description: Match only this Host.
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
                invocationMode:
                  type: string
                  enum:
                    - ""
                    - async
                  description: "async: queue the call and answer 202."
                corsConfig:
                  type: object
                  description: Lets pages on other origins call this route.
                  properties:
                    allowOrigins:
                      type: array
                      x-kubernetes-list-type: set
                      description: Each is "*" or scheme://host[:port].
                      items:
                        type: string
                    allowMethods:
                      type: array
                      x-kubernetes-list-type: set
                      description: By default the trigger's methods.
                      items:
                        type: string
                    allowHeaders:
                      type: array
                      x-kubernetes-list-type: set
                      description: Request headers that a page may send.
                      items:
                        type: string
                    exposeHeaders:
                      type: array
                      x-kubernetes-list-type: set
                      description: Reply headers that a page may read.
                      items:
                        type: string
                    allowCredentials:
                      type: boolean
                      description: Let pages send cookies.
                    maxAge:
                      type: string
                      description: How long a browser may remember a preflight, such as 10m.
                createingress:
                  type: boolean
                  description: "Deprecated: use routeConfig."
                ingressconfig:
                  type: object
                  description: "Deprecated: use routeConfig."
                  properties:
                    host:
                      type: string
                      description: A host name, or "*" for all.
                    path:
                      type: string
                      description: The path of the Ingress rule.
                    tls:
                      type: string
                      description: The Secret with the certificate.
                    annotations:
                      nullable: true
                      type: object
                      description: Copied to the generated object.
                      additionalProperties:
                        type: string
                routeConfig:
                  type: object
                  required:
                    - provider
                  description: Exposes the route outside the cluster.
                  properties:
                    provider:
                      type: string
                      enum:
                        - ingress
                        - gateway
                      description: Whether to make an Ingress or an HTTPRoute.
                    hostnames:
                      type: array
                      x-kubernetes-list-type: set
                      description: The hosts to serve.
                      items:
                        type: string
                    path:
                      type: string
                      description: The path to serve.
                    annotations:
                      nullable: true
                      type: object
                      description: Copied to the generated object.
                      additionalProperties:
                        type: string
                    tls:
                      type: string
                      description: "ingress: the Secret with the certificate."
                    gateway:
                      type: object
                      properties:
                        parentRefs:
                          type: array
                          description: The Gateways to attach to.
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                              namespace:
                                type: string
                              sectionName:
                                type: string
                                description: One listener of the Gateway.
                              port:
                                type: integer
                                minimum: 1
                                maximum: 65535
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
