{{- if and .Values.admissionPolicies.enabled (include "isomer.hasBuilder" .) }}
# What RBAC cannot say about the builder service's writes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-builder
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $group, $resources := dict
        "" (list "pods" "services" "secrets")
        "apps" (list "deployments")
        "fission.io" (list "functions" "packages")
      }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: {{ toJson $resources }}
      {{- end }}
  matchConditions:
    - name: by-the-builder-service
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:isomer-buildermgr"
  variables:
    - {name: kind, expression: request.resource.resource}
    - {name: after, expression: dyn(object)}
    - {name: before, expression: dyn(oldObject)}
    - {name: built, expression: 'variables.kind == "packages" ? "deployment" : "package"'}
  validations:
    - expression: request.namespace != {{ quote .Release.Namespace }} && !request.namespace.startsWith("kube-")
      message: The builder service writes only in function namespaces.
    - expression: >-
        variables.kind != "secrets" ||
        (request.name == "fission-internal-auth-builder" && variables.after.?type.orValue("Opaque") == "Opaque")
      message: The builder service writes no Secret but the keys of a namespace's builders.
    # The label `owner` is also that of Fission's builders, which it removes.
    - expression: >-
        !(variables.kind in ["pods", "services", "deployments"]) || [variables.after, variables.before].all(each,
          each == null || each.metadata.?labels.?owner.orValue("") == "buildermgr")
      message: The builder service writes no workloads but builders.
    - expression: >-
        request.resource.group != "fission.io" || (
        [variables.after.spec, variables.before.spec].all(spec, spec.all(field,
          field == variables.built || variables.after.spec[?field] == variables.before.spec[?field])) &&
        ["labels", "annotations", "ownerReferences", "finalizers"].all(field,
          variables.after.metadata[?field] == variables.before.metadata[?field]))
      message: The builder service changes only a Package's spec.deployment, and a Function's spec.package.
{{- include "isomer.policyBinding" (list . "isomer-builder") }}
{{- end }}
