{{- if include "isomer.hasMcp" . }}
{{- $own := .Values.mcp }}
{{- $auth := .Values.authentication }}
{{- $labels := dict "application" "fission-mcp" }}
{{- $env := dict
  "MCP_PORT" $own.port
  "MCP_DRAIN_SECONDS" (include "isomer.drainSeconds" $own)
  "MCP_ALLOWED_ORIGINS" (join "," $own.allowedOrigins)
  "MCP_PEERS_HOST" (printf "mcp-replicas.%s.svc.%s." .Release.Namespace .Values.clusterDomain)
  "ROUTER_INTERNAL_URL" (print (include "isomer.url" (list . "router-internal")) ":" (int .Values.router.internalPort))
}}
{{- if $auth.enabled }}
{{- $_ := set $env "JWT_SIGNING_KEY" (dict "secretKeyRef" (dict "name" ($auth.existingSecret | default "router") "key" "jwtSigningKey")) }}
{{- else if $own.allowInsecure }}
{{- $_ := set $env "MCP_ALLOW_INSECURE" true }}
{{- end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "mcp" "values" $own "env" $env "signs" true "labels" $labels
  "ports" (dict "http" $own.port) "restartOn" (toJson $auth.jwtSigningKey)
) }}
{{- /* The second names every pod, stopping ones too, so that a cancellation can find its call. */}}
{{- range $name := list "mcp" "mcp-replicas" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" $ | nindent 4 }}
    {{- toYaml $labels | nindent 4 }}
    svc: {{ $name }}
spec:
  {{- if ne $name "mcp" }}
  clusterIP: None
  publishNotReadyAddresses: true
  {{- end }}
  selector: {svc: mcp}
  ports:
    - {name: http, port: {{ int $own.port }}, targetPort: {{ int $own.port }}}
{{- end }}
{{- end }}
