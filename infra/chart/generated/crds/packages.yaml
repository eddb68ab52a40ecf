# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packages.fission.io
spec:
  group: fission.io
  names:
    kind: Package
    listKind: PackageList
    plural: packages
    singular: package
    shortNames:
      - pkg
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Environment
          type: string
          jsonPath: .spec.environment.name
        - name: Build
          type: string
          jsonPath: .status.buildstatus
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
                - environment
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
                source:
                  type: object
                  description: What a build starts from.
                  properties:
                    type:
                      type: string
                      enum:
                        - ""
                        - literal
                        - url
                        - oci
                      description: "A hint only: oci is tried first, then literal, then url."
                    literal:
                      type: string
                      format: byte
                      description: A zip or a single file, of at most 256 KiB.
                    url:
                      type: string
                      description: Where to download a zip or a single file.
                    checksum:
                      type: object
                      description: What the download from url must match.
                      properties:
                        type:
                          type: string
                          description: Always sha256.
                        sum:
                          type: string
                          description: The digest in hex.
                    oci:
                      type: object
                      required:
                        - image
                      properties:
                        image:
                          type: string
                          minLength: 1
                          description: An image whose files are the code.
                        digest:
                          type: string
                          pattern: ^sha256:[a-f0-9]{64}$
                          description: Pins the image.
                        subPath:
                          type: string
                          description: The folder of the image that holds the code.
                        imagePullSecrets:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                default: ""
                                description: An object in the same namespace.
                                type: string
                deployment:
                  type: object
                  description: What runs.
                  properties:
                    type:
                      type: string
                      enum:
                        - ""
                        - literal
                        - url
                        - oci
                      description: "A hint only: oci is tried first, then literal, then url."
                    literal:
                      type: string
                      format: byte
                      description: A zip or a single file, of at most 256 KiB.
                    url:
                      type: string
                      description: Where to download a zip or a single file.
                    checksum:
                      type: object
                      description: What the download from url must match.
                      properties:
                        type:
                          type: string
                          description: Always sha256.
                        sum:
                          type: string
                          description: The digest in hex.
                    oci:
                      type: object
                      required:
                        - image
                      properties:
                        image:
                          type: string
                          minLength: 1
                          description: An image whose files are the code.
                        digest:
                          type: string
                          pattern: ^sha256:[a-f0-9]{64}$
                          description: Pins the image.
                        subPath:
                          type: string
                          description: The folder of the image that holds the code.
                        imagePullSecrets:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                default: ""
                                description: An object in the same namespace.
                                type: string
                buildcmd:
                  type: string
                  description: Replaces the Environment's build command.
            status:
              type: object
              properties:
                buildstatus:
                  default: pending
                  description: '"none" means that there is nothing to build.'
                  type: string
                  enum:
                    - ""
                    - pending
                    - running
                    - succeeded
                    - failed
                    - none
                buildlog:
                  type: string
                  description: The output of the last build.
                lastUpdateTimestamp:
                  nullable: true
                  type: string
                  format: date-time
                contentHash:
                  type: string
                  description: Identifies the source archive or, without one, the deployment archive.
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
