{{- if include "isomer.hasConsole" . }}
{{- $own := .Values.console }}
{{- $home := .Release.Namespace }}
{{- $endpoints := list }}
{{- range $key, $url := include "isomer.endpoints" . | fromYaml }}
{{- /* The router's public address is only shown. */}}
{{- $endpoints = append $endpoints (print $key "=" (eq $key "routerUrl" | ternary $url (include "isomer.qualified" (list $ $url)))) }}
{{- end }}
{{- $names := list "console" (print "console." $home) (print "console." $home ".svc") (print "console." $home ".svc." .Values.clusterDomain) }}
{{- $env := dict
  "CONSOLE_PORT" $own.port
  "CONSOLE_DRAIN_SECONDS" (include "isomer.drainSeconds" $own)
  "CONSOLE_PUBLIC_URL" (include "isomer.consolePublicUrl" .)
  "CONSOLE_ALLOWED_HOSTS" (join "," $names)
  "CONSOLE_SESSION_SECONDS" $own.sessionSeconds
  "CONSOLE_SESSION_KEY" (dict "secretKeyRef" (dict "name" ($own.existingSecret | default "isomer-console") "key" "sessionKey"))
  "CONSOLE_API_CA_FILE" "/etc/isomer/api/ca.crt"
  "CONSOLE_ENDPOINTS" (join "," $endpoints)
}}
{{- $authority := dict "name" "api-ca" "configMap" (dict "name" "kube-root-ca.crt") }}
{{- /* It acts with its users' tokens, so it holds neither a token of its own nor the master. */}}
{{ include "isomer.deployment" (dict
  "root" . "name" "console" "values" $own "env" $env "ports" (dict "http" $own.port)
  "pod" (dict "automountServiceAccountToken" false "volumes" (list $authority))
  "mounts" (list (dict "name" "api-ca" "mountPath" "/etc/isomer/api" "readOnly" true))
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: console
  namespace: {{ $home | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: console
spec:
  selector: {svc: console}
  ports:
    - {name: http, port: {{ int $own.port }}, targetPort: {{ int $own.port }}}
{{- if not $own.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: isomer-console
  namespace: {{ $home | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  sessionKey: {{ include "isomer.lastingSecret" (list $ "isomer-console" "sessionKey" "") }}
{{- end }}
{{- if ($own.ingress).enabled }}
{{- with $own.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: isomer-console
  namespace: {{ $home | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- /* Users send it their Kubernetes tokens. Without a Secret, the controller's default certificate serves. */}}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: console, port: {name: http}}}
{{- end }}
{{- end }}
{{- end }}
