# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflows.fission.io
spec:
  group: fission.io
  names:
    kind: Workflow
    listKind: WorkflowList
    plural: workflows
    singular: workflow
    shortNames:
      - wf
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: StartAt
          type: string
          jsonPath: .spec.startAt
        - name: Validated
          type: string
          jsonPath: .status.conditions[?(@.type=="Validated")].status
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
                - startAt
                - states
              properties:
                startAt:
                  type: string
                  description: The first state.
                states:
                  type: object
                  description: The states, by name.
                  minProperties: 1
                  maxProperties: 100
                  additionalProperties:
                    type: object
                    required:
                      - type
                    properties:
                      type:
                        type: string
                        enum:
                          - Task
                          - Choice
                          - Parallel
                          - Map
                          - Wait
                          - Succeed
                          - Fail
                      function:
                        type: object
                        required:
                          - name
                        properties:
                          type:
                            default: name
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
                      callback:
                        type: object
                        required:
                          - timeout
                        description: "Task: wait for an answer from outside, which is the step's result. The function is then optional."
                        properties:
                          timeout:
                            type: string
                            minLength: 1
                            description: How long to wait for the answer, such as 72h.
                      timeout:
                        type: string
                        description: "Task: the time allowed for each try; 5m by default."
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
                      catch:
                        type: array
                        description: Tried in order once the retries are spent.
                        items:
                          type: object
                          required:
                            - errorType
                            - next
                          properties:
                            errorType:
                              type: string
                              description: The name of an error, or Fission.All.
                            next:
                              type: string
                              description: The state that handles it.
                            resultPath:
                              type: string
                              description: Where in the failed state's input to put the error.
                      choices:
                        type: array
                        description: "Choice: the first rule that matches wins."
                        items:
                          type: object
                          required:
                            - next
                          properties:
                            variable:
                              type: string
                              description: The path of the value to test.
                            stringEquals:
                              type: string
                            numericEquals:
                              anyOf:
                                - type: integer
                                - type: string
                              x-kubernetes-int-or-string: true
                            numericGreaterThan:
                              anyOf:
                                - type: integer
                                - type: string
                              x-kubernetes-int-or-string: true
                            numericLessThan:
                              anyOf:
                                - type: integer
                                - type: string
                              x-kubernetes-int-or-string: true
                            booleanEquals:
                              type: boolean
                            isPresent:
                              type: boolean
                            isNull:
                              type: boolean
                            and:
                              type: array
                              description: Matches when all of these do.
                              items:
                                type: object
                                properties:
                                  variable:
                                    type: string
                                    description: The path of the value to test.
                                  stringEquals:
                                    type: string
                                  numericEquals:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                                  numericGreaterThan:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                                  numericLessThan:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                                  booleanEquals:
                                    type: boolean
                                  isPresent:
                                    type: boolean
                                  isNull:
                                    type: boolean
                            or:
                              type: array
                              description: Matches when any of these does.
                              items:
                                type: object
                                properties:
                                  variable:
                                    type: string
                                    description: The path of the value to test.
                                  stringEquals:
                                    type: string
                                  numericEquals:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                                  numericGreaterThan:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                                  numericLessThan:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    x-kubernetes-int-or-string: true
                                  booleanEquals:
                                    type: boolean
                                  isPresent:
                                    type: boolean
                                  isNull:
                                    type: boolean
                            not:
                              type: object
                              description: Matches when this does not.
                              properties:
                                variable:
                                  type: string
                                  description: The path of the value to test.
                                stringEquals:
                                  type: string
                                numericEquals:
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  x-kubernetes-int-or-string: true
                                numericGreaterThan:
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  x-kubernetes-int-or-string: true
                                numericLessThan:
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  x-kubernetes-int-or-string: true
                                booleanEquals:
                                  type: boolean
                                isPresent:
                                  type: boolean
                                isNull:
                                  type: boolean
                            next:
                              type: string
                              description: The state to go to on a match.
                      default:
                        type: string
                        description: "Choice: the state to go to when no rule matches."
                      duration:
                        type: string
                        description: "Wait: how long."
                      inputPath:
                        type: string
                        description: Selects what the state is given.
                      resultPath:
                        type: string
                        description: Where in the input to put the result.
                      outputPath:
                        type: string
                        description: Selects what the next state is given.
                      next:
                        type: string
                        description: The state that follows.
                      end:
                        type: boolean
                        description: Finish after this state.
                      branches:
                        maxItems: 10
                        type: array
                        description: "Parallel and Map: what runs side by side."
                        items:
                          type: object
                          required:
                            - startAt
                            - states
                          properties:
                            startAt:
                              type: string
                              description: The first state.
                            states:
                              type: object
                              description: The states, by name.
                              minProperties: 1
                              maxProperties: 20
                              additionalProperties:
                                type: object
                                required:
                                  - type
                                properties:
                                  type:
                                    type: string
                                    enum:
                                      - Task
                                      - Choice
                                      - Parallel
                                      - Map
                                      - Wait
                                      - Succeed
                                      - Fail
                                  function:
                                    type: object
                                    required:
                                      - name
                                    properties:
                                      type:
                                        default: name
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
                                  callback:
                                    type: object
                                    required:
                                      - timeout
                                    description: "Task: wait for an answer from outside, which is the step's result. The function is then optional."
                                    properties:
                                      timeout:
                                        type: string
                                        minLength: 1
                                        description: How long to wait for the answer, such as 72h.
                                  timeout:
                                    type: string
                                    description: "Task: the time allowed for each try; 5m by default."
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
                                  catch:
                                    type: array
                                    description: Tried in order once the retries are spent.
                                    items:
                                      type: object
                                      required:
                                        - errorType
                                        - next
                                      properties:
                                        errorType:
                                          type: string
                                          description: The name of an error, or Fission.All.
                                        next:
                                          type: string
                                          description: The state that handles it.
                                        resultPath:
                                          type: string
                                          description: Where in the failed state's input to put the error.
                                  choices:
                                    type: array
                                    description: "Choice: the first rule that matches wins."
                                    items:
                                      type: object
                                      required:
                                        - next
                                      properties:
                                        variable:
                                          type: string
                                          description: The path of the value to test.
                                        stringEquals:
                                          type: string
                                        numericEquals:
                                          anyOf:
                                            - type: integer
                                            - type: string
                                          x-kubernetes-int-or-string: true
                                        numericGreaterThan:
                                          anyOf:
                                            - type: integer
                                            - type: string
                                          x-kubernetes-int-or-string: true
                                        numericLessThan:
                                          anyOf:
                                            - type: integer
                                            - type: string
                                          x-kubernetes-int-or-string: true
                                        booleanEquals:
                                          type: boolean
                                        isPresent:
                                          type: boolean
                                        isNull:
                                          type: boolean
                                        and:
                                          type: array
                                          description: Matches when all of these do.
                                          items:
                                            type: object
                                            properties:
                                              variable:
                                                type: string
                                                description: The path of the value to test.
                                              stringEquals:
                                                type: string
                                              numericEquals:
                                                anyOf:
                                                  - type: integer
                                                  - type: string
                                                x-kubernetes-int-or-string: true
                                              numericGreaterThan:
                                                anyOf:
                                                  - type: integer
                                                  - type: string
                                                x-kubernetes-int-or-string: true
                                              numericLessThan:
                                                anyOf:
                                                  - type: integer
                                                  - type: string
                                                x-kubernetes-int-or-string: true
                                              booleanEquals:
                                                type: boolean
                                              isPresent:
                                                type: boolean
                                              isNull:
                                                type: boolean
                                        or:
                                          type: array
                                          description: Matches when any of these does.
                                          items:
                                            type: object
                                            properties:
                                              variable:
                                                type: string
                                                description: The path of the value to test.
                                              stringEquals:
                                                type: string
                                              numericEquals:
                                                anyOf:
                                                  - type: integer
                                                  - type: string
                                                x-kubernetes-int-or-string: true
                                              numericGreaterThan:
                                                anyOf:
                                                  - type: integer
                                                  - type: string
                                                x-kubernetes-int-or-string: true
                                              numericLessThan:
                                                anyOf:
                                                  - type: integer
                                                  - type: string
                                                x-kubernetes-int-or-string: true
                                              booleanEquals:
                                                type: boolean
                                              isPresent:
                                                type: boolean
                                              isNull:
                                                type: boolean
                                        not:
                                          type: object
                                          description: Matches when this does not.
                                          properties:
                                            variable:
                                              type: string
                                              description: The path of the value to test.
                                            stringEquals:
                                              type: string
                                            numericEquals:
                                              anyOf:
                                                - type: integer
                                                - type: string
                                              x-kubernetes-int-or-string: true
                                            numericGreaterThan:
                                              anyOf:
                                                - type: integer
                                                - type: string
                                              x-kubernetes-int-or-string: true
                                            numericLessThan:
                                              anyOf:
                                                - type: integer
                                                - type: string
                                              x-kubernetes-int-or-string: true
                                            booleanEquals:
                                              type: boolean
                                            isPresent:
                                              type: boolean
                                            isNull:
                                              type: boolean
                                        next:
                                          type: string
                                          description: The state to go to on a match.
                                  default:
                                    type: string
                                    description: "Choice: the state to go to when no rule matches."
                                  duration:
                                    type: string
                                    description: "Wait: how long."
                                  inputPath:
                                    type: string
                                    description: Selects what the state is given.
                                  resultPath:
                                    type: string
                                    description: Where in the input to put the result.
                                  outputPath:
                                    type: string
                                    description: Selects what the next state is given.
                                  next:
                                    type: string
                                    description: The state that follows.
                                  end:
                                    type: boolean
                                    description: Finish after this state.
                      itemsPath:
                        type: string
                        description: "Map: selects the array to go through."
                      maxConcurrency:
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                        description: Branches that run at once; 0 means 10.
                defaultRetry:
                  type: object
                  description: For Tasks without a retry of their own.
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
                timeout:
                  type: string
                  description: The time allowed for a whole run; 24h by default.
                historyRetention:
                  type: object
                  description: How many finished runs to keep, and for how long.
                  properties:
                    maxCount:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    maxAge:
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
