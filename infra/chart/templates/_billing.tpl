{{/* Not empty if billing-ingest runs. `--reuse-values` from a chart without it leaves its defaults out, and so it off. */}}
{{- define "isomer.hasBilling" -}}
{{- $billing := .Values.billing | default dict }}
{{- $store := include "isomer.store" . | fromJson }}
{{- if and $billing.image $billing.enabled (or $store.embedded $store.external $billing.database.existingSecret) }}true{{ end }}
{{- end }}

{{- define "isomer.billingUrl" -}}
{{ include "isomer.url" (list . "billing-ingest") }}:8895
{{- end }}

{{/* What a service that meters needs for its spool: its variables, its volume, and the seconds that it may take to empty. */}}
{{- define "isomer.spool" -}}
{{- $spool := .Values.billing.spool }}
{{- $bytes := include "isomer.bytes" $spool.maxSize | int64 }}
drainSeconds: {{ int $spool.drainSeconds }}
env:
  BILLING_URL: {{ include "isomer.billingUrl" . }}
  SPOOL_DIRECTORY: /var/spool/isomer
  SPOOL_MAX_BYTES: {{ quote $bytes }}
  SPOOL_DRAIN_SECONDS: {{ int $spool.drainSeconds }}
  SPOOL_HAND_OVER_URL: {{ include "isomer.url" (list . "router-internal") }}:{{ int .Values.router.internalPort }}
mount: {name: spool, mountPath: /var/spool/isomer}
volume:
  name: spool
  {{- with $spool.hostPath }}
  {{- /* A folder that the kubelet made would be root's. */}}
  hostPath: {path: {{ quote . }}, type: Directory}
  {{- else }}
  {{- /* Past this the pod is evicted with its spool, which may run 200 MiB over its own limit. */}}
  emptyDir: {sizeLimit: {{ div $bytes 1048576 | add 512 }}Mi}
  {{- end }}
{{- end }}

{{- define "isomer.billingProblems" }}
{{- $billing := .Values.billing | default dict }}
{{- if and $billing.enabled (not $billing.image) }}
The defaults of billing are missing, as after --reuse-values from a chart without them: upgrade with --reset-then-reuse-values.
{{- end }}
{{- if include "isomer.hasBilling" . }}
{{- range $name, $value := dict "billing.alerts.url" $billing.alerts.url "billing.couchdb.url" $billing.couchdb.url }}
{{- if and $value (not (regexMatch `^https?://[^@/]+(/|$)` $value)) }}
{{ $name }} must be an http or https URL without a password, which belongs in the existingSecret beside it.
{{- end }}
{{- end }}
{{- if and $billing.alerts.existingSecret (not $billing.alerts.url) }}
billing.alerts.existingSecret is set, but no alert would be posted: set billing.alerts.url.
{{- end }}
{{- if and $billing.couchdb.existingSecret (not $billing.couchdb.url) }}
billing.couchdb.existingSecret is set, but nothing would be exported: set billing.couchdb.url.
{{- end }}
{{- if lt (include "isomer.bytes" $billing.spool.maxSize | int64) 1048576 }}
billing.spool.maxSize is too small to hold a batch: give at least 1Mi.
{{- end }}
{{- end }}
{{- end }}
