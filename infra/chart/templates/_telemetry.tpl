{{/* What a service needs to reach the collector: `env`, `restartOn`, and for a private CA `volume` and `mount`. */}}
{{- define "isomer.telemetry" -}}
{{- $own := .Values.openTelemetry }}
{{- $attributes := list }}
{{- range $name, $value := merge (dict) ($own.resourceAttributes | default dict) (dict "k8s.namespace.name" .Release.Namespace) }}
{{- $attributes = append $attributes (printf "%s=%s" (urlquery $name) (urlquery $value) | replace "+" "%20") }}
{{- end }}
{{- $env := dict
  "OTEL_EXPORTER_OTLP_ENDPOINT" $own.otlpCollectorEndpoint
  "OTEL_EXPORTER_OTLP_PROTOCOL" ($own.otlpProtocol | default "grpc")
  "OTEL_EXPORTER_OTLP_INSECURE" $own.otlpInsecure
  "OTEL_TRACES_SAMPLER" $own.tracesSampler
  "OTEL_TRACES_SAMPLER_ARG" $own.tracesSamplingRate
  "OTEL_PROPAGATORS" $own.propagators
  "OTEL_RESOURCE_ATTRIBUTES" (join "," $attributes)
  "OTEL_METRICS_EXPORTER" ($own.metricsExporter | default "prometheus")
  "OTEL_LOGS_EXPORTER" (empty $own.logsEnabled | ternary "none" "otlp") }}
{{- if or $own.existingSecret $own.otlpHeaders }}
{{- $secret := dict "name" ($own.existingSecret | default "isomer-otlp") "key" "headers" }}
{{- $_ := set $env "OTEL_EXPORTER_OTLP_HEADERS" (dict "secretKeyRef" $secret) }}
{{- end }}
{{- $result := dict "env" $env "restartOn" $own.otlpHeaders }}
{{- with $own.caSecret }}
{{- $_ := set $env "OTEL_EXPORTER_OTLP_CERTIFICATE" "/etc/otlp/ca.crt" }}
{{- $items := list (dict "key" "ca.crt" "path" "ca.crt") }}
{{- $_ := set $result "volume" (dict "name" "otlp-ca" "secret" (dict "secretName" . "items" $items)) }}
{{- $_ := set $result "mount" (dict "name" "otlp-ca" "mountPath" "/etc/otlp" "readOnly" true) }}
{{- end }}
{{- toJson $result }}
{{- end }}
