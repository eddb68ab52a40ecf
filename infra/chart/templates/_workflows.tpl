{{/* Not empty if the workflow service runs. `--reuse-values` from a chart without it leaves its defaults out, and so it off. */}}
{{- define "isomer.hasWorkflows" -}}
{{- $store := include "isomer.store" . | fromJson }}
{{- if and (.Values.workflows).image .Values.workflows.enabled (or $store.embedded $store.external) }}true{{ end }}
{{- end }}

{{/* Empty if it does not run. */}}
{{- define "isomer.workflowUrl" -}}
{{ if include "isomer.hasWorkflows" . }}{{ include "isomer.url" (list . "workflow") }}:{{ int .Values.workflows.port }}{{ end }}
{{- end }}

{{- define "isomer.workflowProblems" }}
{{- if and (.Values.workflows).enabled (not .Values.workflows.image) }}
workflows.enabled is set without that service's defaults, as after --reuse-values from a chart without them: upgrade with --reset-then-reuse-values.
{{- else if and (include "isomer.hasWorkflows" .) (eq (int .Values.workflows.port) 8080) }}
workflows.port must differ from 8080, the port of the metrics.
{{- end }}
{{- end }}
