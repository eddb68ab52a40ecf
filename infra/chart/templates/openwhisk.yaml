{{- if include "isomer.hasOpenWhisk" . }}
{{- $own := .Values.openwhisk }}
{{- $env := dict
  "OPENWHISK_PORT" $own.port
  "OPENWHISK_DRAIN_SECONDS" (include "isomer.drainSeconds" $own)
  "OPENWHISK_API_HOST" (print (include "isomer.url" (list . "openwhisk")) ":" (int $own.port))
  "ROUTER_INTERNAL_URL" (print (include "isomer.url" (list . "router-internal")) ":" (int .Values.router.internalPort))
  "EXECUTOR_URL" (include "isomer.url" (list . "executor"))
  "STORAGE_URL" (include "isomer.url" (list . "storagesvc"))
}}
{{- if include "isomer.hasBilling" . }}{{ $_ := set $env "BILLING_URL" (include "isomer.billingUrl" .) }}{{ end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "openwhisk" "values" $own "env" $env "signs" true "stores" true "ports" (dict "http" $own.port)
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: openwhisk
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: openwhisk
spec:
  selector: {svc: openwhisk}
  ports:
    - {name: http, port: {{ int $own.port }}, targetPort: {{ int $own.port }}}
{{- end }}
