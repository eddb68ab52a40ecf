{{- define "isomer.labels" -}}
app.kubernetes.io/part-of: isomer
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
{{- end }}

{{/* The annotations of an object that must outlive the release. Argo CD prunes despite Helm's. */}}
{{- define "isomer.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
{{- end }}

{{/* Takes (list $ values), where values has a repository, an image and an imageTag. */}}
{{- define "isomer.image" -}}
{{- $root := first . }}
{{- $own := last . }}
{{- $repository := $own.repository | default $root.Values.repository | default "" | trimSuffix "/" }}
{{- $tag := $own.imageTag | default $root.Values.imageTag | default $root.Chart.AppVersion }}
{{- with $repository }}{{ . }}/{{ end }}{{ $own.image }}{{ hasPrefix "sha256:" $tag | ternary "@" ":" }}{{ $tag }}
{{- end }}

{{- define "isomer.url" -}}
{{- $root := first . -}}
http://{{ last . }}.{{ $root.Release.Namespace }}.svc.{{ $root.Values.clusterDomain }}
{{- end }}

{{/* `--reuse-values` from a chart that had no such listener leaves the value out. */}}
{{- define "isomer.functionsPort" -}}
{{ .Values.router.functionsPort | default 8890 | int }}
{{- end }}

{{/* Takes a service's values. Its work gets what the grace period leaves after the sleep, less 5 s in which to exit. */}}
{{- define "isomer.drainSeconds" -}}
{{ sub (int (.terminationGracePeriodSeconds | default 30)) (add (int .preStopSleep) 5) | max 0 }}
{{- end }}

{{/* The function namespaces that the values name, as a JSON list. */}}
{{- define "isomer.namespaces" -}}
{{ prepend (.Values.additionalFissionNamespaces | default list) .Values.defaultNamespace | compact | uniq | toJson }}
{{- end }}

{{/* Each running service's values, by the name of its Deployment, as JSON. */}}
{{- define "isomer.services" -}}
{{- $services := dict "router" .Values.router "executor" .Values.executor "storagesvc" .Values.storagesvc }}
{{- if .Values.releaseController.enabled }}
{{- $_ := set $services "release-controller" .Values.releaseController }}
{{- end }}
{{- $store := include "isomer.store" . | fromJson }}
{{- if $store.functionState }}{{ $_ := set $services "statesvc" .Values.functionState }}{{ end }}
{{- if $store.eventing }}
{{- $others := list }}
{{- range pick .Values "kafka" "mqt_keda" }}{{ if and . .enabled }}{{ $others = append $others . }}{{ end }}{{ end }}
{{- $_ := set $services "mqtrigger-statestore" (include "isomer.standingFor" (list .Values.eventing $others) | fromJson) }}
{{- end }}
{{- if include "isomer.hasEventTrigger" . }}
{{- $_ := set $services "event-trigger" (include "isomer.standingFor" (list .Values.timer (list .Values.kubewatcher)) | fromJson) }}
{{- end }}
{{- if include "isomer.hasBuilder" . }}{{ $_ := set $services "buildermgr" .Values.buildermgr }}{{ end }}
{{- if include "isomer.hasWorkflows" . }}{{ $_ := set $services "workflow" .Values.workflows }}{{ end }}
{{- if include "isomer.hasConsole" . }}{{ $_ := set $services "console" .Values.console }}{{ end }}
{{- if include "isomer.hasMcp" . }}{{ $_ := set $services "mcp" .Values.mcp }}{{ end }}
{{- if include "isomer.hasOpenWhisk" . }}{{ $_ := set $services "openwhisk" .Values.openwhisk }}{{ end }}
{{- if include "isomer.hasBilling" . }}{{ $_ := set $services "billing-ingest" .Values.billing }}{{ end }}
{{- if include "isomer.hasTenants" . }}
{{- $_ := set $services "tenant-controller" (include "isomer.tenancyValues" (list . "tenantController") | fromJson) }}
{{- end }}
{{- toJson $services }}
{{- end }}

{{/* Takes (list $ object). Not empty if the object, found by `lookup`, belongs to this release. */}}
{{- define "isomer.owns" -}}
{{- $release := (first .).Release }}
{{- $annotations := dig "metadata" "annotations" dict (last .) }}
{{- if and (eq (get $annotations "meta.helm.sh/release-name") $release.Name) (eq (get $annotations "meta.helm.sh/release-namespace") $release.Namespace) }}true{{ end }}
{{- end }}

{{/* A value as a variable's text. Helm reads numbers as floats, which would print as 1e+06. */}}
{{- define "isomer.text" -}}
{{ if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end }}
{{- end }}

{{/* Seconds in a duration such as 1m15s. */}}
{{- define "isomer.seconds" -}}
{{- $seconds := 0 }}
{{- range regexFindAll "[0-9]+[hms]" . -1 }}
{{- $seconds = add $seconds (mul (regexFind "[0-9]+" . | atoi) (get (dict "h" 3600 "m" 60 "s" 1) (regexFind "[hms]" .))) }}
{{- end }}
{{- $seconds }}
{{- end }}

{{/* Bytes in a quantity such as 1.5Gi, or 0 for none. */}}
{{- define "isomer.bytes" -}}
{{- $unit := regexFind "[a-zA-Z]*$" (include "isomer.text" (. | default 0)) }}
{{- $bytes := include "isomer.text" (. | default 0) | trimSuffix $unit | float64 }}
{{- range until (get (dict "k" 1 "K" 1 "M" 2 "G" 3 "T" 4 "P" 5 "E" 6) (trunc 1 $unit) | int) }}
{{- $bytes = mulf $bytes (hasSuffix "i" $unit | ternary 1024 1000) }}
{{- end }}
{{- eq $unit "m" | ternary (divf $bytes 1000) $bytes | ceil | int64 }}
{{- end }}

{{- define "isomer.usesS3" -}}
{{ if and .Values.persistence.enabled (eq (lower .Values.persistence.storageType) "s3") }}true{{ end }}
{{- end }}
