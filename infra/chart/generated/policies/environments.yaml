# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-environments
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
          - environments
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: oldObject == null || object.spec.version == oldObject.spec.version
      message: "spec.version: is immutable; delete the object and create it again"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?image.orValue(null) != variables.spec.?runtime.?image.orValue(null) || !(x0.?command.orValue(null) in variables.unset) || x0.?name.orValue("") == object.metadata.name)
      message: "spec.runtime.podspec.containers[*].name: must be the Environment's name, because it runs the runtime image; rename it, or give it a command"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-environments
spec:
  policyName: isomer-environments
  validationActions:
    - Deny
