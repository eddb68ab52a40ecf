{{/* How users' tools find the services. */ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-endpoints
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  {{- include "isomer.endpoints" . | nindent 2 }}
  {{- with include "isomer.accessPods" . | fromJsonArray }}
  accessPods: {{ join "," . }}
  {{- end }}
  nodeRuntimeImage: {{ include "isomer.image" (list . .Values.nodeRuntime) | quote }}
