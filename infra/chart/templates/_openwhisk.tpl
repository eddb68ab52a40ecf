{{/* Not empty if the OpenWhisk service runs. `--reuse-values` from a chart without it leaves its defaults out. */}}
{{- define "isomer.hasOpenWhisk" -}}
{{- if and (.Values.openwhisk).enabled .Values.openwhisk.image }}true{{ end }}
{{- end }}

{{- define "isomer.openWhiskProblems" }}
{{- if (.Values.openwhisk).enabled }}
{{- $store := include "isomer.store" . | fromJson }}
{{- if not .Values.openwhisk.image }}
openwhisk.enabled is set without that service's defaults, as after --reuse-values from a chart without them: upgrade with --reset-then-reuse-values.
{{- end }}
{{- if not (or $store.embedded $store.external) }}
openwhisk.enabled needs the state store, for activations and calls that do not block: set statestore.enabled.
{{- end }}
{{- if eq (int .Values.openwhisk.port) 8080 }}
openwhisk.port must differ from 8080, the port of the metrics.
{{- end }}
{{- end }}
{{- end }}
