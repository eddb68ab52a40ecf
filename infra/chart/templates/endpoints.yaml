{{/* How users' tools find the services. */ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-endpoints
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  {{- include "isomer.endpoints" . | nindent 2 }}
  {{- if include "isomer.hasConsole" . }}
  consoleUrl: {{ include "isomer.consolePublicUrl" . | default (printf "http://console.%s:%d" .Release.Namespace (int .Values.console.port)) | quote }}
  {{- end }}
  {{- if include "isomer.hasMcp" . }}
  mcpUrl: {{ .Values.mcp.publicUrl | default (printf "http://mcp.%s:%d/mcp" .Release.Namespace (int .Values.mcp.port)) | quote }}
  {{- end }}
  {{- if include "isomer.hasOpenWhisk" . }}
  openwhiskUrl: {{ .Values.openwhisk.publicUrl | default (printf "http://openwhisk.%s:%d" .Release.Namespace (int .Values.openwhisk.port)) | quote }}
  {{- end }}
  {{- with include "isomer.accessPods" . | fromJsonArray }}
  accessPods: {{ join "," . }}
  {{- end }}
  {{- range $name, $own := pick .Values "nodeRuntime" "nodeBuilder" "pythonRuntime" "pythonBuilder" }}
  {{- if $own.image }}
  {{ $name }}Image: {{ include "isomer.image" (list $ $own) | quote }}
  {{- end }}
  {{- end }}
