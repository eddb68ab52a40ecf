{{- define "isomer.hasTenants" -}}
{{ if ne .Values.tenancy.mode "static" }}true{{ end }}
{{- end }}

{{/*
Takes (list $ "tenantController") or (list $ "access"), and gives those values as JSON. `--reuse-values` from a chart
without tenants leaves their defaults out, so they are repeated here. A test holds the two alike.
*/}}
{{- define "isomer.tenancyValues" -}}
{{- $given := get (first .).Values (last .) | default dict }}
{{- if $given.image }}{{ toJson $given }}{{ else }}
{{- mergeOverwrite (get (include "isomer.tenancyDefaults" . | fromYaml) (last .)) $given | toJson }}
{{- end }}
{{- end }}

{{- define "isomer.tenancyDefaults" -}}
tenantController:
  image: isomer-tenant-controller
  replicas: 1
  terminationGracePeriodSeconds: 30
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  podDisruptionBudget: { enabled: true }
  resources: { requests: { cpu: 10m, memory: 96Mi }, limits: { memory: 1Gi } }
  securityContext: &nonRoot { enabled: true, runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001 }
access:
  enabled: true
  image: isomer-access
  replicas: 2
  terminationGracePeriodSeconds: 30
  podDisruptionBudget: { enabled: true }
  resources: { requests: { cpu: 10m, memory: 48Mi }, limits: { memory: 512Mi } }
  securityContext: *nonRoot
{{- end }}

{{/* The names of the relay's pods, as a JSON list. It checks nobody, so there is none unless the services do. */}}
{{- define "isomer.accessPods" -}}
{{- $access := include "isomer.tenancyValues" (list . "access") | fromJson }}
{{- $pods := list }}
{{- if and (include "isomer.hasTenants" .) .Values.internalAuth.enabled $access.enabled }}
{{- range until (int $access.replicas) }}{{ $pods = append $pods (print "isomer-access-" .) }}{{ end }}
{{- end }}
{{- toJson $pods }}
{{- end }}

{{/* The services that the tenant controller binds in each tenant's namespace, as a JSON list. */}}
{{- define "isomer.boundServices" -}}
{{- $permissions := .Files.Get "permissions.yaml" | fromYaml }}
{{- $bound := list }}
{{- if eq .Values.tenancy.mode "dynamic" }}
{{- range $service, $_ := include "isomer.services" . | fromJson }}
{{- if (get $permissions $service).functionNamespaces }}{{ $bound = append $bound $service }}{{ end }}
{{- end }}
{{- end }}
{{- toJson $bound }}
{{- end }}

{{/* The services' addresses for users' tools, by their keys in the ConfigMap isomer-endpoints. */}}
{{- define "isomer.endpoints" -}}
routerUrl: http://router.{{ .Release.Namespace }}
routerInternalUrl: http://router-internal.{{ .Release.Namespace }}:{{ int .Values.router.internalPort }}
executorUrl: http://executor.{{ .Release.Namespace }}
storageUrl: http://storagesvc.{{ .Release.Namespace }}
{{- if (include "isomer.store" . | fromJson).functionState }}
stateUrl: http://statesvc.{{ .Release.Namespace }}:{{ int .Values.functionState.port }}
{{- end }}
{{- if include "isomer.hasTenants" . }}
tenantsUrl: http://tenant-controller.{{ .Release.Namespace }}:8894
{{- end }}
{{- if include "isomer.hasBuilder" . }}
builderUrl: http://buildermgr.{{ .Release.Namespace }}:8897
{{- end }}
{{- if include "isomer.hasWorkflows" . }}
workflowUrl: http://workflow.{{ .Release.Namespace }}:{{ int .Values.workflows.port }}
{{- end }}
{{- if include "isomer.hasBilling" . }}
billingUrl: http://billing-ingest.{{ .Release.Namespace }}:8895
{{- end }}
{{- end }}

{{/* Takes (list $ url): one of those addresses, with its Service's whole name. */}}
{{- define "isomer.qualified" -}}
http://{{ regexReplaceAll `^[^:]+` (urlParse (last .)).host (print "${0}.svc." (first .).Values.clusterDomain) }}
{{- end }}

{{/* Not empty if the cluster's FissionTenant CRD would drop our fields, and this release will not replace it. */}}
{{- define "isomer.lacksTenantFields" -}}
{{- $stored := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "fissiontenants.fission.io" }}
{{- if and $stored (or (eq .Values.crds.mode "none") (not (or .Values.crds.takeOver (include "isomer.owns" (list . $stored))))) }}
{{- if not (dig "schema" "openAPIV3Schema" "properties" "spec" "properties" "trusted" "" (first $stored.spec.versions)) }}true{{ end }}
{{- end }}
{{- end }}
