{{- if .Values.createNamespace }}
{{- range $name := without (include "isomer.namespaces" . | fromJsonArray) "default" }}
{{- $stored := lookup "v1" "Namespace" "" $name }}
{{- if or (not $stored) (include "isomer.owns" (list $ $stored)) }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $name }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
  annotations: {{- include "isomer.keep" $ | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
