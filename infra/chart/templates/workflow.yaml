{{- if include "isomer.hasWorkflows" . }}
{{- $own := .Values.workflows }}
{{- $labels := dict "application" "fission-workflow" }}
{{- $env := dict
  "WORKFLOW_PORT" $own.port
  "WORKFLOW_DRAIN_SECONDS" (include "isomer.drainSeconds" $own)
  "ROUTER_INTERNAL_URL" (print (include "isomer.url" (list . "router-internal")) ":" (int .Values.router.internalPort))
}}
{{ include "isomer.deployment" (dict
  "root" . "name" "workflow" "values" $own "env" $env "signs" true "stores" true "labels" $labels
  "ports" (dict "http" $own.port)
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: workflow
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    {{- toYaml $labels | nindent 4 }}
    svc: workflow
spec:
  selector: {svc: workflow}
  ports:
    - {name: http, port: {{ int $own.port }}, targetPort: {{ int $own.port }}}
{{- end }}
