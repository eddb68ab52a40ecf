{{- if and .Values.admissionPolicies.enabled (include "isomer.hasConnectors" .) }}
{{- $operator := dict }}
{{- if (.Values.runtimePodSpec).enabled }}{{ $operator = .Values.runtimePodSpec.podSpec | default dict }}{{ end }}
{{- $projected := list }}
{{- range $operator.volumes }}{{ if .projected }}{{ $projected = append $projected .name }}{{ end }}{{ end }}
# RBAC lets mq-trigger write any Deployment and Secret of a function namespace. This keeps it to connectors' own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-connectors
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $group, $resources := dict "" (list "secrets") "apps" (list "deployments") "keda.sh" (list "*") }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: {{ toJson $resources }}
      {{- end }}
  matchConditions:
    - name: by-mq-trigger
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:isomer-mqtrigger-statestore"
  variables:
    - {name: place, expression: 'request.?namespace.orValue("")'}
    - {name: after, expression: dyn(object)}
    - {name: before, expression: dyn(oldObject)}
  validations:
    - expression: variables.place != {{ quote .Release.Namespace }} && !variables.place.startsWith("kube-")
      message: mq-trigger writes only in function namespaces.
    - expression: object == null || variables.after.metadata.?labels[?"isomer.dev/connector"].hasValue()
      message: mq-trigger writes only what is labelled as a connector's.
    # Fission's connectors have no label, and are replaced.
    - expression: >-
        oldObject == null || variables.before.metadata.?labels[?"isomer.dev/connector"].hasValue() ||
        (object == null && variables.before.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == "MessageQueueTrigger"))
      message: mq-trigger leaves alone what somebody else has made.
    - expression: >-
        request.resource.resource != "secrets" || (request.name.startsWith("fission-internal-auth-connector-") &&
          (object == null || variables.after.?type.orValue("Opaque") == "Opaque"))
      message: mq-trigger writes no Secret but a connector's.
    - expression: >-
        request.resource.resource != "deployments" || object == null ||
        !variables.after.spec.template.spec.?automountServiceAccountToken.orValue(true)
      message: A connector gets no Kubernetes token.
    - expression: >-
        request.resource.resource != "deployments" || object == null ||
        variables.after.spec.template.spec.?serviceAccountName.orValue("") in ["", {{ $operator.serviceAccountName | default "default" | quote }}]
      message: A connector has no service account but the one that runtimePodSpec names.
    - expression: >-
        request.resource.resource != "deployments" || object == null ||
        variables.after.spec.template.spec.?volumes.orValue([]).all(volume, !has(volume.projected){{ with $projected }} || volume.name in {{ toJson . }}{{ end }})
      message: A connector has no projected volume, which could hold a token, but those of runtimePodSpec.
{{- include "isomer.policyBinding" (list . "isomer-connectors") }}
{{- end }}
