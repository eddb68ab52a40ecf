{{- if include "isomer.hasEventTrigger" . }}
{{- $values := get (include "isomer.services" . | fromJson) "event-trigger" }}
{{- $env := dict
  "ROUTER_INTERNAL_URL" (print (include "isomer.url" (list . "router-internal")) ":" (int .Values.router.internalPort))
  "EVENT_DRAIN_SECONDS" (include "isomer.drainSeconds" $values)
  "EVENT_TIME_ZONE" $values.timeZone
}}
{{ include "isomer.deployment" (dict "root" . "name" "event-trigger" "values" $values "env" $env "signs" true "stores" true) }}
{{- end }}
