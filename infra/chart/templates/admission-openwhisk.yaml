{{- if and .Values.admissionPolicies.enabled (include "isomer.hasOpenWhisk" .) }}
# What RBAC cannot say about the OpenWhisk service's writes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-openwhisk
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $group, $resources := dict
        "" (list "configmaps" "secrets")
        "fission.io" (list "environments" "functions" "packages" "timetriggers" "messagequeuetriggers")
      }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: {{ toJson $resources }}
      {{- end }}
  matchConditions:
    - name: by-the-openwhisk-service
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:isomer-openwhisk"
  variables:
    - {name: kind, expression: request.resource.resource}
    - {name: name, expression: 'request.?name.orValue("")'}
  validations:
    - expression: request.namespace != {{ quote .Release.Namespace }} && !request.namespace.startsWith("kube-")
      message: The OpenWhisk service writes only in function namespaces.
    - expression: >-
        variables.name.matches("^owf?-") ||
        variables.kind == "environments" && variables.name in ["node", "python"] ||
        variables.kind == "configmaps" && variables.name == "openwhisk-api"
      message: The OpenWhisk service writes only its entities, their Environments, and the ConfigMap openwhisk-api.
    - expression: variables.kind != "secrets" || object == null || dyn(object).?type.orValue("Opaque") == "Opaque"
      message: The OpenWhisk service writes only Opaque Secrets.
{{- include "isomer.policyBinding" (list . "isomer-openwhisk") }}
{{- end }}
