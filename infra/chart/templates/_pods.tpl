{{/* What the executor and the builder service make pods by. */}}
{{- define "isomer.podPolicy" -}}
{{- $resources := dict }}
{{- range $resource, $key := dict "cpu" "cpu" "memory" "mem" }}
{{- range $kind, $amount := get $.Values.fetcher.resource $key }}
{{- if $amount }}{{ $_ := merge $resources (dict $kind (dict $resource (include "isomer.text" $amount))) }}{{ end }}
{{- end }}
{{- end }}
{{- $policy := dict
  "fetcher" (dict "image" (include "isomer.image" (list . .Values.fetcher)) "pullPolicy" .Values.pullPolicy "resources" $resources)
  "storageUrl" (include "isomer.url" (list . "storagesvc"))
  "runtimePullPolicy" .Values.pullPolicy
}}
{{- with .Values.imagePullSecrets }}{{ $_ := set $policy "imagePullSecrets" . }}{{ end }}
{{- range $name, $spec := pick .Values "runtimePodSpec" "builderPodSpec" }}
{{- if and $spec.enabled $spec.podSpec }}{{ $_ := set $policy $name $spec.podSpec }}{{ end }}
{{- end }}
{{- toYaml $policy }}
{{- end }}

{{/* Not empty if the builder service runs. `--reuse-values` from a chart without it leaves its defaults out, and so it off. */}}
{{- define "isomer.hasBuilder" -}}
{{ if and (.Values.buildermgr).image (.Values.buildermgr).enabled }}true{{ end }}
{{- end }}
