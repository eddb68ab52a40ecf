{{- if (include "isomer.store" . | fromJson).eventing }}
{{- $env := dict
  "ROUTER_INTERNAL_URL" (print (include "isomer.url" (list . "router-internal")) ":" (int .Values.router.internalPort))
  "MQ_DRAIN_SECONDS" (include "isomer.drainSeconds" .Values.eventing)
}}
{{ include "isomer.deployment" (dict
  "root" . "name" "mqtrigger-statestore" "values" .Values.eventing "env" $env "signs" true "stores" true
) }}
{{- end }}
