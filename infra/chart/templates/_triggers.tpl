{{/* Not empty if triggers may get connectors. `--reuse-values` from a chart without them leaves this and the next off. */}}
{{- define "isomer.hasConnectors" -}}
{{ if and (include "isomer.store" . | fromJson).eventing (.Values.mqt_keda).enabled }}true{{ end }}
{{- end }}

{{- define "isomer.hasEventTrigger" -}}
{{- $store := include "isomer.store" . | fromJson }}
{{- if and (.Values.timer).image .Values.timer.enabled (or $store.embedded $store.external) }}true{{ end }}
{{- end }}

{{/* Takes (list values others). One Deployment does the work of several of Fission's, with the most replicas that any asks for. */}}
{{- define "isomer.standingFor" -}}
{{- $values := first . | deepCopy }}
{{- range last . }}{{ $_ := set $values "replicas" (max $values.replicas (get (. | default dict) "replicas" | default 0)) }}{{ end }}
{{- toJson $values }}
{{- end }}

{{/* The keys of the Secret mqtrigger-kafka-secrets, as JSON. As in Fission, a value may be a path inside the chart. */}}
{{- define "isomer.kafkaFiles" -}}
{{- $files := dict }}
{{- $tls := ((.Values.kafka).authentication).tls | default dict }}
{{- if and (.Values.kafka).enabled $tls.enabled }}
{{- range $key, $given := pick $tls "caCert" "userCert" "userKey" }}
{{- if $given }}{{ $_ := set $files $key (contains "-----BEGIN" $given | ternary $given ($.Files.Get $given)) }}{{ end }}
{{- end }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{- define "isomer.triggerProblems" }}
{{- if (.Values.kafka).enabled }}
{{- $files := include "isomer.kafkaFiles" . | fromJson }}
{{- if not (include "isomer.store" . | fromJson).eventing }}
kafka.enabled needs the service that reads topics: turn on statestore.enabled and eventing.enabled.
{{- end }}
{{- if not .Values.kafka.brokers }}
kafka.enabled needs kafka.brokers: give it HOST:PORT, or several with commas between.
{{- end }}
{{- range $key, $text := $files }}
{{- if not $text }}
kafka.authentication.tls.{{ $key }} is neither PEM text nor a file of the chart: pass it with --set-file.
{{- end }}
{{- end }}
{{- if ne (hasKey $files "userCert") (hasKey $files "userKey") }}
kafka.authentication.tls.userCert and userKey go together: give both, or neither.
{{- end }}
{{- if and $files .Values.kafka.authentication.existingSecret }}
kafka.authentication.existingSecret is set together with certificates in kafka.authentication.tls: keep one source.
{{- end }}
{{- end }}
{{- end }}
