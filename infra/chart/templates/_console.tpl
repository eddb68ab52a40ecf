{{/* Not empty if the console runs. `--reuse-values` from a chart without it leaves its defaults out. */}}
{{- define "isomer.hasConsole" -}}
{{- if and (.Values.console).enabled .Values.console.image }}true{{ end }}
{{- end }}

{{/* Where browsers reach it from outside the cluster, if that is known. */}}
{{- define "isomer.consolePublicUrl" -}}
{{- $ingress := .Values.console.ingress | default dict }}
{{- if .Values.console.publicUrl }}{{ trimSuffix "/" .Values.console.publicUrl }}
{{- else if $ingress.enabled }}https://{{ $ingress.host }}
{{- end }}
{{- end }}

{{- define "isomer.consoleProblems" }}
{{- if (.Values.console).enabled }}
{{- if not .Values.console.image }}
console.enabled is set without that service's defaults, as after --reuse-values from a chart without them: upgrade with --reset-then-reuse-values.
{{- end }}
{{- if eq (int .Values.console.port) 8080 }}
console.port must differ from 8080, the port of the metrics.
{{- end }}
{{- if and (.Values.console.ingress).enabled (not .Values.console.ingress.host) }}
console.ingress.enabled needs console.ingress.host, a name that serves no functions.
{{- end }}
{{- end }}
{{- end }}
