{{- $policyText := include "isomer.podPolicy" . }}
{{- $env := dict
  "EXECUTOR_DRIVER" "pods"
  "POD_POLICY_PATH" "/etc/isomer/policy.yaml"
  "EXECUTOR_IDLE_POOL_SECONDS" .Values.tenancy.idlePoolSeconds
  "STORAGE_URL" (include "isomer.url" (list . "storagesvc"))
  "INVOKE_URL" (print (include "isomer.url" (list . "router-functions")) ":" (include "isomer.functionsPort" .))
}}
{{- with .Values.executor.provisionedConcurrency }}
{{- $_ := set $env "EXECUTOR_PROVISIONED_MAX" (.enabled | default false | ternary (int .maxPerFunction) 0 | toString) }}
{{- $_ := set $env "EXECUTOR_PROVISIONED_STARTING" (int .maxInflightPerFunction | toString) }}
{{- end }}
{{- /* Without this, the executor releases the finalizer that the state service would see to. */}}
{{- if (include "isomer.store" . | fromJson).functionState }}
{{- $_ := set $env "STATE_URL" (print (include "isomer.url" (list . "statesvc")) ":" (int .Values.functionState.port)) }}
{{- end }}
{{- /* The same for the runs' finalizer. */}}
{{- $_ := set $env "WORKFLOW_URL" (include "isomer.workflowUrl" .) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-pod-policy
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data:
  policy.yaml: | {{- $policyText | nindent 4 }}
---
{{ include "isomer.deployment" (dict
  "root" . "name" "executor" "values" .Values.executor "env" $env "signs" true "meters" true
  "ports" (dict "http" 8888)
  "pod" (dict "volumes" (list (dict "name" "pod-policy" "configMap" (dict "name" "isomer-pod-policy"))))
  "mounts" (list (dict "name" "pod-policy" "mountPath" "/etc/isomer" "readOnly" true))
  "restartOn" $policyText
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: executor
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: executor
spec:
  selector: {svc: executor}
  ports:
    - {name: http, port: 80, targetPort: 8888}
