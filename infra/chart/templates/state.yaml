{{- if (include "isomer.store" . | fromJson).functionState }}
{{- $state := .Values.functionState }}
{{- $labels := dict "application" "fission-statesvc" }}
{{ include "isomer.deployment" (dict
  "root" . "name" "statesvc" "values" $state "signs" true "stores" true "labels" $labels
  "env" (dict "STATE_PORT" $state.port "STATE_DRAIN_SECONDS" (include "isomer.drainSeconds" $state))
  "ports" (dict "http" $state.port)
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: statesvc
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    {{- toYaml $labels | nindent 4 }}
    svc: statesvc
spec:
  selector: {svc: statesvc}
  ports:
    - {name: http, port: {{ int $state.port }}, targetPort: {{ int $state.port }}}
{{- end }}
