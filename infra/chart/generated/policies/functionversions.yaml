# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-functionversions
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
          - functionversions
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: oldObject == null || object.spec == oldObject.spec
      message: "spec: is immutable; delete the object and create it again"
    - expression: (size(variables.spec.?functionName.orValue("")) <= 63 && variables.spec.?functionName.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionName: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: object.metadata.name == variables.spec.?functionName.orValue("") + "-v" + string(variables.spec.?sequence.orValue(0))
      message: 'metadata.name: must be functionName, "-v" and sequence, such as "hello-v1"'
    - expression: variables.spec.?functionGeneration.orValue(0) >= 1
      message: "spec.functionGeneration: must be at least 1"
    - expression: "!(variables.spec.?functionUID.orValue(null) in variables.unset)"
      message: "spec.functionUID: must not be empty"
    - expression: "!(variables.spec.?packageDigest.orValue(null) in variables.unset)"
      message: "spec.packageDigest: must not be empty"
    - expression: "!(variables.spec.?snapshot.?versioning.orValue(null) != null)"
      message: "spec.snapshot.versioning: is not part of a version; remove it"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-functionversions
spec:
  policyName: isomer-functionversions
  validationActions:
    - Deny
