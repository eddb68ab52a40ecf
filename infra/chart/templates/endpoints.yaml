{{/* How users' tools find the services. */ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-endpoints
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  routerUrl: http://router.{{ .Release.Namespace }}
  routerInternalUrl: http://router-internal.{{ .Release.Namespace }}:{{ int .Values.router.internalPort }}
  executorUrl: http://executor.{{ .Release.Namespace }}
  storageUrl: http://storagesvc.{{ .Release.Namespace }}
  {{- if (include "isomer.store" . | fromJson).functionState }}
  stateUrl: http://statesvc.{{ .Release.Namespace }}:{{ int .Values.functionState.port }}
  {{- end }}
  nodeRuntimeImage: {{ include "isomer.image" (list . .Values.nodeRuntime) | quote }}
