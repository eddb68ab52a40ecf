# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-timetriggers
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
          - timetriggers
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
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-timetriggers
spec:
  policyName: isomer-timetriggers
  validationActions:
    - Deny
