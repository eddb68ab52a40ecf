{{- if include "isomer.accessPods" . | fromJsonArray }}
{{- $access := include "isomer.tenancyValues" (list . "access") | fromJson }}
{{- $env := dict "ACCESS_DRAIN_SECONDS" (include "isomer.drainSeconds" $access) }}
{{- range $key, $url := include "isomer.endpoints" . | fromYaml }}
{{- $_ := set $env (print "ACCESS_" (snakecase $key | upper)) (include "isomer.qualified" (list $ $url)) }}
{{- end }}
{{- /* RBAC can name a pod but not a port, so its pods have fixed names, and it holds no token and no key. */}}
{{ include "isomer.deployment" (dict
  "root" . "name" "access" "values" $access "env" $env "statefulSet" "isomer-access"
  "pod" (dict "automountServiceAccountToken" false)
) }}
{{- end }}
