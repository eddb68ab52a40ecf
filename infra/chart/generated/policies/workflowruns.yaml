# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-workflowruns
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
          - workflowruns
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
    - expression: (size(variables.spec.?workflowRef.orValue("")) <= 253 && variables.spec.?workflowRef.orValue("").split(".").all(part, part.matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")))
      message: "spec.workflowRef: must be the name of a Workflow in this namespace"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-workflowruns
spec:
  policyName: isomer-workflowruns
  validationActions:
    - Deny
