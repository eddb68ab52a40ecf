# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-packages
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
          - packages
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: oldObject == null || !(has(oldObject.metadata.labels) && "isomer.dev/version-of" in oldObject.metadata.labels) || object.spec == oldObject.spec
      message: "spec: is immutable in a version's copy; update the function's own package"
    - expression: variables.spec.?environment.?namespace.orValue("") in ["", request.namespace]
      message: "spec.environment.namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: size(variables.spec.?source.?literal.orValue("").replace("=", "").replace("\n", "").replace("\r", "")) * 3 / 4 <= 262144
      message: 'spec.source.literal: is over the limit of 262144 bytes; upload the archive, as "isomer pkg create" does, and set url instead'
    - expression: variables.spec.?source.?oci.orValue(null) == null || (variables.spec.?source.?url.orValue(null) in variables.unset)
      message: "spec.source: has both oci and url; keep one"
    - expression: variables.spec.?source.?checksum.?type.orValue("") == "sha256" || ((variables.spec.?source.?checksum.?type.orValue(null) in variables.unset) && (variables.spec.?source.?checksum.?sum.orValue(null) in variables.unset))
      message: 'spec.source.checksum.type: must be "sha256"'
    - expression: size(variables.spec.?deployment.?literal.orValue("").replace("=", "").replace("\n", "").replace("\r", "")) * 3 / 4 <= 262144
      message: 'spec.deployment.literal: is over the limit of 262144 bytes; upload the archive, as "isomer pkg create" does, and set url instead'
    - expression: variables.spec.?deployment.?oci.orValue(null) == null || (variables.spec.?deployment.?url.orValue(null) in variables.unset)
      message: "spec.deployment: has both oci and url; keep one"
    - expression: variables.spec.?deployment.?checksum.?type.orValue("") == "sha256" || ((variables.spec.?deployment.?checksum.?type.orValue(null) in variables.unset) && (variables.spec.?deployment.?checksum.?sum.orValue(null) in variables.unset))
      message: 'spec.deployment.checksum.type: must be "sha256"'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-packages
spec:
  policyName: isomer-packages
  validationActions:
    - Deny
