{{/*
What there is of the state store, as JSON flags: embedded, external, asyncInvocation, functionState and eventing.
`--reuse-values` brings the old chart's defaults in place of ours. If those had no store, hasValues is false and all is off.
*/}}
{{- define "isomer.store" -}}
{{- $store := .Values.statestore | default dict }}
{{- $hasValues := and ($store.embedded).image $store.external .Values.asyncInvocation (.Values.functionState).image (.Values.eventing).image }}
{{- $flags := dict "hasValues" (not (empty $hasValues)) }}
{{- if and $hasValues $store.enabled }}
{{- $_ := set $flags ($store.mode | default "embedded") true }}
{{- range $feature, $values := pick .Values "asyncInvocation" "functionState" "eventing" }}
{{- $_ := set $flags $feature $values.enabled }}
{{- end }}
{{- end }}
{{- toJson $flags }}
{{- end }}

{{/* The bundled database's password, or nothing if a Secret of the operator's has it. Every template gets the same. */}}
{{- define "isomer.storePassword" -}}
{{- $embedded := .Values.statestore.embedded }}
{{- if not $embedded.existingSecret }}
{{- if not (hasKey . "storePassword") }}
{{- $quoted := include "isomer.lastingSecret" (list . "statestore-password" "password" $embedded.password) }}
{{- $_ := set . "storePassword" (trimAll `"` $quoted | b64dec) }}
{{- end }}
{{- .storePassword }}
{{- end }}
{{- end }}

{{/* The variables by which a service reaches the database, and the text whose change must replace its pods. */}}
{{- define "isomer.storeAccess" -}}
{{- with .Values.statestore }}
{{- if eq .mode "external" }}
restartOn: {{ toJson .external.dsn }}
env:
  STATESTORE_DRIVER: postgres
  STATESTORE_DSN: {secretKeyRef: {name: {{ .external.existingSecret | default "statestore-postgres" | quote }}, key: dsn}}
{{- else }}
restartOn: {{ include "isomer.storePassword" $ | toJson }}
env:
  STATESTORE_DRIVER: postgres
  STATESTORE_DSN: postgres://isomer@statestore.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}:5432/isomer
  {{- /* Apart from the URL, in which some characters would need escaping. */}}
  PGPASSWORD: {secretKeyRef: {name: {{ .embedded.existingSecret | default "statestore-password" | quote }}, key: password}}
{{- end }}
{{- end }}
{{- end }}

{{/* The name of the bundled database's claim. Empty if it has none. */}}
{{- define "isomer.storeClaim" -}}
{{- with .Values.statestore.embedded }}
{{- if or .existingClaim .storageClassName $.Values.persistence.enabled }}{{ .existingClaim | default "statestore-data" }}{{ end }}
{{- end }}
{{- end }}

{{- define "isomer.hasDefaultClass" -}}
{{- range (lookup "storage.k8s.io/v1" "StorageClass" "" "").items }}
{{- if eq (dig "metadata" "annotations" "storageclass.kubernetes.io/is-default-class" "" .) "true" }}true{{ end }}
{{- end }}
{{- end }}
