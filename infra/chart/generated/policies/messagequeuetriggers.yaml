# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-messagequeuetriggers
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - fission.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - messagequeuetriggers
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: variables.spec.?functionref.orValue(null) == null || variables.spec.?functionref.?type.orValue("") == "function-weights" || (size(variables.spec.?functionref.?name.orValue("")) <= 63 && variables.spec.?functionref.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionref.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?alias.orValue(null) in variables.unset) || (variables.spec.?functionref.?version.orValue(null) in variables.unset)
      message: "spec.functionref: has both alias and version; keep one"
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?alias.orValue(null) in variables.unset) || (size(variables.spec.?functionref.?alias.orValue("")) <= 63 && variables.spec.?functionref.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionref.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?alias.orValue(null) in variables.unset) || variables.spec.?functionref.?type.orValue("") == "name"
      message: 'spec.functionref.alias: needs type "name"; remove it or change the type'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?version.orValue(null) in variables.unset) || (size(variables.spec.?functionref.?version.orValue("")) <= 63 && variables.spec.?functionref.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionref.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?version.orValue(null) in variables.unset) || variables.spec.?functionref.?type.orValue("") == "name"
      message: 'spec.functionref.version: needs type "name"; remove it or change the type'
    - expression: variables.spec.?podspec.orValue(null) == null || variables.spec.?podspec.orValue(null).all(key, key in ["containers","nodeSelector","tolerations","affinity","runtimeClassName"] || variables.spec.?podspec.orValue(null)[key] in variables.unset)
      message: "spec.podspec: can set only containers, nodeSelector, tolerations, affinity, runtimeClassName on a connector; remove the rest"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.all(key, key in ["name","resources"] || x0[key] in variables.unset))
      message: "spec.podspec.containers[*]: can set only name, resources on a connector; remove the rest"
    - expression: '!(variables.spec.?mqtkind.orValue("") == "keda") || variables.spec.?messageQueueType.orValue("") in ["kafka","aws-sqs-queue","aws-kinesis-stream","gcp-pubsub","stan","rabbitmq","redis","redis-streams","nats-jetstream"]'
      message: 'spec.messageQueueType: must be one of "kafka", "aws-sqs-queue", "aws-kinesis-stream", "gcp-pubsub", "stan", "rabbitmq", "redis", "redis-streams", "nats-jetstream"'
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || variables.spec.?messageQueueType.orValue("") in ["kafka","nats-jetstream","redis","redis-streams","rabbitmq","statestore"]
      message: 'spec.messageQueueType: must be one of "kafka", "nats-jetstream", "redis", "redis-streams", "rabbitmq", "statestore"'
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || !(variables.spec.?messageQueueType.orValue("") in ["kafka","statestore"]) || variables.spec.?topic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.topic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || !(variables.spec.?messageQueueType.orValue("") in ["kafka","statestore"]) || variables.spec.?messageQueueType.orValue("") != "kafka" || variables.spec.?topic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.topic: must have two characters or more for Kafka, with a letter or digit at each end"
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || !(variables.spec.?messageQueueType.orValue("") in ["kafka","statestore"]) || (variables.spec.?respTopic.orValue(null) in variables.unset) || variables.spec.?respTopic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.respTopic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || !(variables.spec.?messageQueueType.orValue("") in ["kafka","statestore"]) || (variables.spec.?respTopic.orValue(null) in variables.unset) || variables.spec.?messageQueueType.orValue("") != "kafka" || variables.spec.?respTopic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.respTopic: must have two characters or more for Kafka, with a letter or digit at each end"
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || !(variables.spec.?messageQueueType.orValue("") in ["kafka","statestore"]) || (variables.spec.?errorTopic.orValue(null) in variables.unset) || variables.spec.?errorTopic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.errorTopic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.spec.?mqtkind.orValue("") == "keda" || !(variables.spec.?messageQueueType.orValue("") in ["kafka","statestore"]) || (variables.spec.?errorTopic.orValue(null) in variables.unset) || variables.spec.?messageQueueType.orValue("") != "kafka" || variables.spec.?errorTopic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.errorTopic: must have two characters or more for Kafka, with a letter or digit at each end"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-messagequeuetriggers
spec:
  policyName: isomer-messagequeuetriggers
  validationActions:
    - Deny
