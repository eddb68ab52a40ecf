{{- if .Values.releaseController.enabled }}
{{- $env := dict
  "GATEWAY_API_ENABLED" .Values.gatewayAPI.enabled
  "GATEWAY_DEFAULT_PARENTREF" .Values.gatewayAPI.defaultParentRef
  "INGRESS_CLASS_NAME" .Values.edge.ingressClassName
  "EDGE_ALLOWED_ANNOTATIONS" (join "," .Values.edge.allowedAnnotations | default "none")
  "EDGE_TENANT_ANNOTATIONS" (join "," .Values.edge.tenantAnnotations)
  "EDGE_TENANT_GATEWAYS" (join "," .Values.edge.tenantGateways)
}}
{{ include "isomer.deployment" (dict "root" . "name" "release-controller" "values" .Values.releaseController "env" $env "signs" true) }}
{{- end }}
