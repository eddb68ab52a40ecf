# Bind it to a person in each namespace where they deploy functions. The admission policy of its name narrows it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: isomer-developer
  labels: {{- include "isomer.labels" . | nindent 4 }}
rules:
  - apiGroups: [fission.io]
    resources:
      {{- range $file, $_ := .Files.Glob "generated/crds/*.yaml" }}
      {{- $kind := base $file | trimSuffix ".yaml" }}
      {{- if ne $kind "fissiontenants" }}
      - {{ $kind }}
      {{- end }}
      {{- end }}
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  {{- if .Values.admissionPolicies.enabled }}
  # For `pkg rebuild`. The policy allows no other change.
  - {apiGroups: [fission.io], resources: [packages/status], verbs: [patch]}
  {{- end }}
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [""], resources: [pods, pods/log, events], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch]}
---
# Bind it to the same people here, so that their CLI can reach the services.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: isomer-cli
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [isomer-endpoints], verbs: [get]}
  - {apiGroups: [""], resources: [services, pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list]}
{{- if include "isomer.hasTenants" . }}
---
# The tenant controller binds it to each tenant's developers. It shows them no other pod of the platform.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: isomer-tenant-cli
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [isomer-endpoints], verbs: [get]}
  {{- /* With no names, the rule would cover every pod. */}}
  {{- with include "isomer.accessPods" . | fromJsonArray }}
  - {apiGroups: [""], resources: [pods/portforward], resourceNames: {{ toJson . }}, verbs: [get, create]}
  {{- end }}
{{- end }}
