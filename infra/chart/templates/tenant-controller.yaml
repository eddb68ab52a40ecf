{{- if include "isomer.hasTenants" . }}
{{- $tenancy := .Values.tenancy }}
{{- $store := include "isomer.store" . | fromJson }}
{{- $memory := .Values.fetcher.resource.mem }}
{{- $env := dict
  "STORAGE_URL" (include "isomer.url" (list . "storagesvc"))
  "TENANT_BOUND_SERVICES" (include "isomer.boundServices" . | fromJsonArray | join ",")
  "TENANT_MAX_OBJECTS" $tenancy.maxObjects
  "TENANT_FETCHER_MEMORY" (max 268435456 (include "isomer.bytes" $memory.requests) (include "isomer.bytes" $memory.limits))
  "TENANT_NETWORK_POLICIES" .Values.networkPolicy.enabled
  "TENANT_ROUTER_PORT" .Values.router.port
  "TENANT_FUNCTIONS_PORT" (include "isomer.functionsPort" .)
  "TENANT_STATE_PORT" (.Values.functionState).port
  "TENANT_EGRESS_DENY" (join "," ($tenancy.egress).deny)
}}
{{- if include "isomer.hasBilling" . }}{{ $_ := set $env "BILLING_URL" (include "isomer.billingUrl" .) }}{{ end }}
{{- $allowed := ($tenancy.egress).allow | default list }}
{{- if include "isomer.hasOpenWhisk" . }}
{{- /* Actions call the API at __OW_API_HOST. */}}
{{- $home := dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace) }}
{{- $peer := dict "namespaceSelector" $home "podSelector" (dict "matchLabels" (dict "svc" "openwhisk")) }}
{{- $allowed = append $allowed (dict "to" (list $peer) "ports" (list (dict "protocol" "TCP" "port" (int .Values.openwhisk.port)))) }}
{{- end }}
{{- with $allowed }}{{ $_ := set $env "TENANT_EGRESS_ALLOW" (toJson .) }}{{ end }}
{{- with ($tenancy.egress).dnsPeers }}{{ $_ := set $env "TENANT_DNS_PEERS" (toJson .) }}{{ end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "tenant-controller" "values" (include "isomer.tenancyValues" (list . "tenantController") | fromJson)
  "env" $env "signs" true "stores" (or $store.embedded $store.external)
  "ports" (dict "http" 8894)
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: tenant-controller
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: tenant-controller
spec:
  selector: {svc: tenant-controller}
  ports:
    - {name: http, port: 8894, targetPort: 8894}
{{- end }}
