{{/* Takes (list $ name). */}}
{{- define "isomer.policyBinding" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ last . }}
  labels: {{- include "isomer.labels" (first .) | nindent 4 }}
spec:
  policyName: {{ last . }}
  validationActions: [Deny]
{{- end }}

{{- if .Values.admissionPolicies.enabled }}
{{- range $file, $_ := .Files.Glob "generated/policies/*.yaml" }}
---
{{ $.Files.Get $file }}
{{- end }}
---
# What RBAC cannot say about the services' own writes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-services
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $group, $resources := dict
        "" (list "pods" "services" "secrets")
        "apps" (list "deployments" "deployments/scale")
        "autoscaling" (list "horizontalpodautoscalers")
        "discovery.k8s.io" (list "endpointslices")
        "fission.io" (list "functions" "fissiontenants" "workflowruns")
      }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: {{ toJson $resources }}
      {{- end }}
  matchConditions:
    {{- $account := print "system:serviceaccount:" .Release.Namespace ":isomer-" }}
    # The workflow service also creates and deletes runs, where it is bound.
    - name: by-a-service-that-holds-finalizers
      expression: >-
        request.userInfo.username in ["{{ $account }}executor", "{{ $account }}statesvc"] ||
        request.userInfo.username == "{{ $account }}workflow" && request.operation == "UPDATE"
  variables:
    - { name: place, expression: 'request.?namespace.orValue("")' }
    - { name: written, expression: dyn(object) }
  validations:
    - expression: variables.place != {{ quote .Release.Namespace }} && !variables.place.startsWith("kube-")
      message: This service writes only in function namespaces.
    - expression: >-
        request.resource.resource != "secrets" ||
        (request.name == "fission-internal-auth-keys" && variables.written.?type.orValue("Opaque") == "Opaque")
      message: The executor writes no Secret but a namespace's keys.
    - expression: request.resource.group != "fission.io" || variables.written.?spec == dyn(oldObject).?spec
      message: This service may change finalizers, but not change a spec.
    - expression: >-
        request.resource.group != "fission.io" ||
        ["labels", "annotations", "ownerReferences"].all(field,
          variables.written.metadata[?field] == dyn(oldObject).metadata[?field])
      message: This service may change nothing but finalizers.
{{- include "isomer.policyBinding" (list . "isomer-services") }}
{{- end }}
