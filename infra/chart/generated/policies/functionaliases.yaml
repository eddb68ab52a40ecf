# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-functionaliases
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
          - functionaliases
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: (size(object.metadata.name) <= 63 && object.metadata.name.matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'metadata.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: (size(variables.spec.?functionName.orValue("")) <= 63 && variables.spec.?functionName.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionName: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: '!object.metadata.name.startsWith(variables.spec.?functionName.orValue("")) || !object.metadata.name.substring(size(variables.spec.?functionName.orValue(""))).matches("^-v\\d+$")'
      message: 'metadata.name: looks like the name of a version; choose another, such as "prod"'
    - expression: (variables.spec.?version.orValue(null) in variables.unset) != (variables.spec.?packageDigest.orValue(null) in variables.unset)
      message: "spec: must have exactly one of version and packageDigest"
    - expression: variables.spec.?weight.orValue(null) == null || !(variables.spec.?secondaryVersion.orValue(null) in variables.unset)
      message: "spec.weight: needs a secondaryVersion to take the other calls; set one, or remove the weight"
    - expression: (variables.spec.?secondaryVersion.orValue(null) in variables.unset) || variables.spec.?secondaryVersion.orValue("") != variables.spec.?version.orValue("")
      message: "spec.secondaryVersion: must differ from version"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-functionaliases
spec:
  policyName: isomer-functionaliases
  validationActions:
    - Deny
