{{- if include "isomer.hasBuilder" . }}
{{- $own := .Values.buildermgr }}
{{- $env := dict
  "POD_POLICY_PATH" "/etc/isomer/policy.yaml"
  "STORAGE_URL" (include "isomer.url" (list . "storagesvc"))
  "BUILD_TIMEOUT_SECONDS" $own.timeoutSeconds
  "BUILD_MAX_MIB" $own.maxResultMib
  "BUILD_DISK_MIB" $own.maxDiskMib
  "BUILDER_IDLE_SECONDS" .Values.tenancy.idlePoolSeconds
}}
{{ include "isomer.deployment" (dict
  "root" . "name" "buildermgr" "values" $own "env" $env "signs" true
  "ports" (dict "http" 8897)
  "pod" (dict "volumes" (list (dict "name" "pod-policy" "configMap" (dict "name" "isomer-pod-policy"))))
  "mounts" (list (dict "name" "pod-policy" "mountPath" "/etc/isomer" "readOnly" true))
  "restartOn" (include "isomer.podPolicy" .)
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: buildermgr
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: buildermgr
spec:
  selector: {svc: buildermgr}
  ports:
    - {name: http, port: 8897, targetPort: 8897}
{{- end }}
