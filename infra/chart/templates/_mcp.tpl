{{/* Not empty if the MCP service runs. `--reuse-values` from a chart without it leaves its defaults out. */}}
{{- define "isomer.hasMcp" -}}
{{- if and (.Values.mcp).enabled .Values.mcp.image }}true{{ end }}
{{- end }}

{{- define "isomer.mcpProblems" }}
{{- if (.Values.mcp).enabled }}
{{- if not .Values.mcp.image }}
mcp.enabled is set without that service's defaults, as after --reuse-values from a chart without them: upgrade with --reset-then-reuse-values.
{{- end }}
{{- if eq (int .Values.mcp.port) 8080 }}
mcp.port must differ from 8080, the port of the metrics.
{{- end }}
{{- if and .Values.mcp.allowInsecure (not .Values.authentication.enabled) (include "isomer.hasTenants" .) }}
mcp.allowInsecure would let anyone call every tenant's tools: remove it, and have callers send an API key.
{{- end }}
{{- end }}
{{- end }}
