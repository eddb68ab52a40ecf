{{- if include "isomer.hasBilling" . }}
{{- $billing := .Values.billing }}
{{- $token := $billing.ingest.existingSecret | default "isomer-ingest-token" }}
{{- $env := dict
  "BILLING_SOURCE" $billing.source
  "BILLING_TIME_ZONE" $billing.timeZone
  "BILLING_GRACE_HOURS" $billing.graceHours
  "BILLING_INVOICE_PREFIX" $billing.invoicePrefix
  "BILLING_FIRST_INVOICE_NUMBER" $billing.firstInvoiceNumber
  "BILLING_HISTORY_DAYS" $billing.retention.historyDays
  "BILLING_LOG_DAYS" $billing.retention.logDays
  "BILLING_USAGE_MONTHS" $billing.retention.usageMonths
  "BILLING_DRAIN_SECONDS" (include "isomer.drainSeconds" $billing)
  "INGEST_TOKEN" (dict "secretKeyRef" (dict "name" $token "key" "token"))
  "INGEST_TOKEN_OLD" (dict "secretKeyRef" (dict "name" $token "key" "oldToken" "optional" true))
  "INGEST_ROUTER" "isomer"
  "BILLING_ALERT_URL" $billing.alerts.url
}}
{{- with $billing.database.existingSecret }}
{{- $_ := set $env "BILLING_DSN" (dict "secretKeyRef" (dict "name" . "key" "dsn")) }}
{{- end }}
{{- with $billing.alerts.existingSecret }}
{{- $_ := set $env "BILLING_ALERT_TOKEN" (dict "secretKeyRef" (dict "name" . "key" "token")) }}
{{- end }}
{{- with $billing.couchdb }}
{{- if .url }}{{ $_ := merge $env (dict "BILLING_COUCHDB_URL" .url "BILLING_COUCHDB_DATABASE" .database) }}{{ end }}
{{- with $secret := .existingSecret }}
{{- range $variable, $key := dict "BILLING_COUCHDB_USERNAME" "username" "BILLING_COUCHDB_PASSWORD" "password" }}
{{- $_ := set $env $variable (dict "secretKeyRef" (dict "name" $secret "key" $key)) }}
{{- end }}
{{- end }}
{{- end }}
{{- $pod := dict }}
{{- $mounts := list }}
{{- with $billing.plans }}
{{- $_ := set $env "BILLING_PLANS_FILE" "/etc/isomer/plans.yaml" }}
{{- $_ := set $pod "volumes" (list (dict "name" "plans" "configMap" (dict "name" "isomer-plans"))) }}
{{- $mounts = list (dict "name" "plans" "mountPath" "/etc/isomer" "readOnly" true) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-plans
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
data:
  plans.yaml: {{ toJson . }}
---
{{- end }}
{{- if not $billing.ingest.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $token }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
  {{- /* The gateway has a copy. */}}
  annotations: {{- include "isomer.keep" . | nindent 4 }}
data:
  token: {{ include "isomer.lastingSecret" (list . $token "token" "") }}
---
{{- end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "billing-ingest" "values" $billing "env" $env "signs" true "seesEveryCall" true
  "stores" (not $billing.database.existingSecret)
  "ports" (dict "http" 8895) "pod" $pod "mounts" $mounts
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: billing-ingest
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: billing-ingest
spec:
  selector: {svc: billing-ingest}
  ports:
    - {name: http, port: 8895, targetPort: 8895}
{{- end }}
