{{/* Takes (list $ secret key given): the given text, else the stored one, else a new one; in base64. */}}
{{- define "isomer.lastingSecret" -}}
{{- $stored := lookup "v1" "Secret" (first .).Release.Namespace (index . 1) | dig "data" (index . 2) "" }}
{{- last . | default "" | b64enc | default $stored | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}

{{/* Not empty while `isomer rotate-keys` is under way on the chart's own master. */}}
{{- define "isomer.isRotating" -}}
{{ lookup "v1" "Secret" .Release.Namespace "fission-internal-auth" | dig "metadata" "annotations" "isomer.dev/rotation" "" }}
{{- end }}

{{- with .Values.internalAuth }}
{{- /* During a rotation, what was read here could be stale when it is written. Left out, the Secret is kept as it is. */}}
{{- if and .enabled (not .existingSecret) (not (include "isomer.isRotating" $)) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: fission-internal-auth
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
  annotations:
    {{- /* Function pods outlive the release, and their keys derive from this. */}}
    {{- include "isomer.keep" $ | nindent 4 }}
    {{- if or .secret .oldSecret }}
    isomer.dev/pinned-by-values: "true"
    {{- end }}
data:
  secret: {{ include "isomer.lastingSecret" (list $ "fission-internal-auth" "secret" .secret) }}
  {{- with .oldSecret }}
  oldSecret: {{ b64enc . | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{- with .Values.authentication }}
{{- if and .enabled (not .existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: router
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
data:
  username: {{ b64enc .authUsername | quote }}
  password: {{ include "isomer.lastingSecret" (list $ "router" "password" "") }}
  jwtSigningKey: {{ include "isomer.lastingSecret" (list $ "router" "jwtSigningKey" .jwtSigningKey) }}
{{- end }}
{{- end }}

{{- with (.Values.router.redis).url }}
---
apiVersion: v1
kind: Secret
metadata:
  name: isomer-redis
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
data:
  url: {{ b64enc . | quote }}
{{- end }}

{{- with .Values.openTelemetry }}
{{- if and .otlpCollectorEndpoint .otlpHeaders (not .existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: isomer-otlp
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
data:
  headers: {{ b64enc .otlpHeaders | quote }}
{{- end }}
{{- end }}

{{- $store := include "isomer.store" . | fromJson }}
{{- if and $store.embedded (not .Values.statestore.embedded.existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: statestore-password
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  password: {{ include "isomer.storePassword" . | b64enc | quote }}
{{- else if and $store.external .Values.statestore.external.dsn }}
---
apiVersion: v1
kind: Secret
metadata:
  name: statestore-postgres
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  dsn: {{ b64enc .Values.statestore.external.dsn | quote }}
{{- end }}

{{- with .Values.persistence.s3 }}
{{- if and (include "isomer.usesS3" $) (not .existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: isomer-s3
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
data:
  accessKeyId: {{ b64enc .accessKeyId | quote }}
  secretAccessKey: {{ b64enc .secretAccessKey | quote }}
{{- end }}
{{- end }}
